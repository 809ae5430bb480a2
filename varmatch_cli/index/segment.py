"""One immutable file of an index, with some files' profiles. docs/repositories.md has its form."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import SKETCH
from varmatch_cli.profiling.topics import TOPIC
from varmatch_cli.support.arrays import Array

FORMAT_VERSION = 2
# Raise this with any change to what a file's profile is: to reading, the grammar of cells or the
# sketches. Indexes are then made again. tests/test_profile_layout.py notices such a change.
PROFILE_VERSION = 4
PROFILE_LAYOUT = f"{PROFILE_VERSION}-{zlib.crc32(repr([SKETCH.descr, TOPIC.descr]).encode()):08x}"

_TENSORS = ("listing", "starts", "vectors", "topics", "records")
_CRC_BYTES = 4


class UnusableSegment(Exception):
    """Its files must be profiled again."""

    def __init__(self, path: Path) -> None:
        self.path = path


class DamagedSegment(UnusableSegment):
    pass


class ForeignSegment(UnusableSegment):
    """Another version of varmatch made it."""


@dataclass(frozen=True)
class Entry:
    """All that is known of one file."""

    path: str
    stamp: str
    tables: list[tuple[str | None, Profile]] = field(default_factory=list)  # with their sheets
    failures: list[str] = field(default_factory=list)


def stored_vectors(profile: Profile) -> Array:
    """Columns x (h + 2). Section III-F: their squared distance from a query's vectors is D."""
    return np.column_stack([profile.h, np.sqrt(profile.g), np.zeros_like(profile.g)])


def query_vectors(profile: Profile) -> Array:
    """Columns x (h + 2)."""
    return np.column_stack([profile.h, np.zeros_like(profile.g), np.sqrt(profile.g)])


def pack(entries: Sequence[Entry]) -> bytes:
    profiles = [profile for entry in entries for _, profile in entry.tables]
    listing = {
        "paths": [entry.path for entry in entries],
        "stamps": [entry.stamp for entry in entries],
        "files": [number for number, entry in enumerate(entries) for _ in entry.tables],
        "sheets": [sheet for entry in entries for sheet, _ in entry.tables],
        "failures": [
            (number, cause) for number, entry in enumerate(entries) for cause in entry.failures
        ],
    }
    records = [_record(profile) for profile in profiles]
    sizes = [(len(p.names), len(record)) for p, record in zip(profiles, records, strict=True)]
    vectors = [stored_vectors(profile) for profile in profiles] or [np.zeros((0, 0), np.float32)]
    tensors: dict[str, Array] = {
        "listing": np.frombuffer(json.dumps(listing).encode(), np.uint8),
        "starts": np.cumsum([(0, 0), *sizes], axis=0, dtype=np.int64),
        "vectors": np.concatenate(vectors),
        "topics": np.frombuffer(b"".join(p.topic.tobytes() for p in profiles), np.uint8),
        "records": np.frombuffer(b"".join(records), np.uint8),
    }
    checksums = {name: _checksum(tensor) for name, tensor in tensors.items()}
    return save(tensors, {"version": str(FORMAT_VERSION), "layout": PROFILE_LAYOUT} | checksums)


def _record(profile: Profile) -> bytes:
    """What only scoring needs. It is read table by table, so each has its own checksum."""
    body = profile.sketches.tobytes() + profile.g.tobytes() + json.dumps(profile.names).encode()
    return _crc(body) + body


def _crc(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CRC_BYTES, "little")


def _checksum(tensor: Array) -> str:
    """A sum of words, since a CRC of the vectors would take longer than searching them."""
    octets = tensor.reshape(-1).view(np.uint8)
    cut = len(octets) // 8 * 8
    return f"{octets[:cut].view('<u8').sum():x} {octets[cut:].tobytes().hex()} {tensor.shape}"


class Segment:
    """The file stays mapped until `close`, so others may delete it meanwhile."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as unless_usable:
            try:
                self._file = unless_usable.enter_context(safe_open(path, "numpy"))
            except SafetensorError as error:
                raise DamagedSegment(path) from error
            self._metadata = self._file.metadata() or {}
            made_by = (self._metadata.get("version"), self._metadata.get("layout"))
            if made_by != (str(FORMAT_VERSION), PROFILE_LAYOUT):
                raise ForeignSegment(path)
            self.bytes = path.stat().st_size
            listing = json.loads(self._read("listing").tobytes())
            starts = self._read("starts")
            self._mapping = unless_usable.pop_all()
        self.paths: list[str] = listing["paths"]
        self.stamps: list[str] = listing["stamps"]
        self.sheets: list[str | None] = listing["sheets"]
        self.failures: list[tuple[int, str]] = listing["failures"]
        self.files = np.array(listing["files"], np.int64)  # of each table
        self.starts = starts[:, 0]  # of each table's columns, and then their number
        self._record_starts = starts[:, 1]
        self.is_current = np.ones(len(self.paths), bool)  # of each file

    def close(self) -> None:
        self._mapping.close()

    def vectors(self) -> Array:
        """Columns x (h + 2)."""
        return self._read("vectors")

    def topics(self) -> Array:
        """A TOPIC record for each table."""
        return self._read("topics").view(TOPIC)

    def profile(self, table: int) -> Profile:
        """Its vectors and topic are unchecked: a search or `verify` has been through them."""
        record = self._part("records", *self._record_starts[table : table + 2]).tobytes()
        body = record[_CRC_BYTES:]
        if _crc(body) != record[:_CRC_BYTES]:
            raise DamagedSegment(self.path)
        h = self._part("vectors", *self.starts[table : table + 2])[:, :-2]
        sketches = np.frombuffer(body, SKETCH, len(h))
        g = np.frombuffer(body, np.float32, len(h), sketches.nbytes)
        names = json.loads(body[sketches.nbytes + g.nbytes :])
        topic = self._part("topics", table * TOPIC.itemsize, (table + 1) * TOPIC.itemsize)
        return Profile(names, h, g, sketches, topic.view(TOPIC)[0])

    def verify(self) -> None:
        """Through a mapping of its own, so that the pages it touches do not stay in memory."""
        # If it is gone, another process has merged it, and checked it then.
        with suppress(FileNotFoundError), closing(Segment(self.path)) as mapped:
            for name in _TENSORS:
                mapped._read(name)

    def entries(self) -> Iterator[Entry]:
        """Those that are current."""
        self.verify()
        firsts = np.searchsorted(self.files, np.arange(len(self.paths) + 1))
        for file in np.flatnonzero(self.is_current):
            tables = [
                (self.sheets[t], self.profile(t)) for t in range(firsts[file], firsts[file + 1])
            ]
            failures = [cause for number, cause in self.failures if number == file]
            yield Entry(self.paths[file], self.stamps[file], tables, failures)

    def current_columns(self) -> int:
        return int(np.diff(self.starts)[self.is_current[self.files]].sum())

    def _read(self, name: str) -> Array:
        try:
            tensor = self._file.get_tensor(name)
        except SafetensorError as error:
            raise DamagedSegment(self.path) from error
        if _checksum(tensor) != self._metadata.get(name):
            raise DamagedSegment(self.path)
        return tensor

    def _part(self, name: str, start: int, stop: int) -> Array:
        try:
            return self._file.get_slice(name)[int(start) : int(stop)]
        except SafetensorError as error:
            raise DamagedSegment(self.path) from error
