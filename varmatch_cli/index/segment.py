"""One immutable file of an index: the profiles of some files. docs/index.md has the format."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from varmatch_cli.errors import VarmatchError
from varmatch_cli.profiling.profile import Profile
from varmatch_cli.profiling.sketches import SKETCH
from varmatch_cli.profiling.topics import TOPIC
from varmatch_cli.support.arrays import Array

FORMAT_VERSION = 1
_CHECKED = ("listing", "starts", "vectors", "topics", "records")


class DamagedSegment(Exception):
    def __init__(self, path: Path) -> None:
        self.path = path


@dataclass(frozen=True)
class Entry:
    """All that is known of one file."""

    path: str
    stamp: str
    tables: list[tuple[str | None, Profile]]  # with their sheets
    failures: list[str]


def augmented(profile: Profile, is_query: bool = False) -> Array:
    """Section III-F: the squared distance from a query's vector to a stored one is D."""
    extra = [np.sqrt(profile.g), np.zeros_like(profile.g)]
    return np.column_stack([profile.h, *(extra[::-1] if is_query else extra)])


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
    sizes = [
        (0, 0),
        *((len(p.names), len(record)) for p, record in zip(profiles, records, strict=True)),
    ]
    tensors: dict[str, Array] = {
        "listing": np.frombuffer(json.dumps(listing).encode(), np.uint8),
        "starts": np.cumsum(sizes, axis=0, dtype=np.int64),
        "vectors": np.concatenate(
            [augmented(p) for p in profiles] or [np.zeros((0, 0), np.float32)]
        ),
        "topics": np.frombuffer(
            b"".join(profile.topic.tobytes() for profile in profiles), np.uint8
        ),
        "records": np.frombuffer(b"".join(records), np.uint8),
    }
    checksums = {name: _checksum(tensors[name]) for name in _CHECKED}
    return save(tensors, {"version": str(FORMAT_VERSION)} | checksums)


def _record(profile: Profile) -> bytes:
    """What only scoring needs. It is read table by table, so each has its own checksum."""
    parts = profile.sketches.tobytes(), profile.g.tobytes(), json.dumps(profile.names).encode()
    body = b"".join(parts)
    return zlib.crc32(body).to_bytes(4, "little") + body


def _checksum(tensor: Array) -> str:
    """A sum of words, since a CRC of the vectors would take longer than searching them."""
    octets = tensor.reshape(-1).view(np.uint8)
    cut = len(octets) // 8 * 8
    return f"{octets[:cut].view('<u8').sum():x} {octets[cut:].tobytes().hex()} {tensor.shape}"


class Segment:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._file = safe_open(path, "numpy")
            self._metadata = self._file.metadata()
            version = int(self._metadata["version"])
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise DamagedSegment(path) from error
        if version > FORMAT_VERSION:
            raise VarmatchError(f"{path.parent}: this index needs a newer varmatch")
        self.bytes = path.stat().st_size
        listing = json.loads(self._read("listing").tobytes())
        self.paths: list[str] = listing["paths"]
        self.stamps: list[str] = listing["stamps"]
        self.sheets: list[str | None] = listing["sheets"]
        self.failures: list[tuple[int, str]] = listing["failures"]
        self.files = np.array(listing["files"], np.int64)  # of each table
        self.starts, self._record_starts = self._read("starts").T
        self.is_current = np.ones(len(self.paths), bool)  # of each file

    def vectors(self) -> Array:
        return self._read("vectors")

    def topics(self) -> Array:
        return self._read("topics").view(TOPIC)

    def profile(self, table: int) -> Profile:
        """Its vectors and topic are unchecked: a search or `verify` has been through them."""
        (start, stop), (first, last) = (
            self.starts[table : table + 2],
            self._record_starts[table : table + 2],
        )
        record = self._part("records", first, last).tobytes()
        if zlib.crc32(record[4:]).to_bytes(4, "little") != record[:4]:
            raise DamagedSegment(self.path)
        sketches = np.frombuffer(record, SKETCH, stop - start, 4)
        g = np.frombuffer(record, np.float32, stop - start, 4 + sketches.nbytes)
        names = json.loads(record[4 + sketches.nbytes + g.nbytes :])
        topic = self._part("topics", table * TOPIC.itemsize, (table + 1) * TOPIC.itemsize)
        return Profile(
            names, self._part("vectors", start, stop)[:, :-2], g, sketches, topic.view(TOPIC)[0]
        )

    def verify(self) -> None:
        """Through a mapping of its own, so that the pages it touches do not stay in memory."""
        with suppress(FileNotFoundError):  # another process has merged it, and checked it then
            mapped = Segment(self.path)
            for name in _CHECKED:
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
        return int(np.diff(self.starts) @ self.is_current[self.files])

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
