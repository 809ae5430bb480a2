"""Where an input's bytes are: a file or the copy of a pipe, plain or compressed."""

import gzip
import io
import os
import tempfile
import threading
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

from varmatch_cli.errors import VarmatchError

MAX_EXPANSION = 200  # tables compress some tenfold, and bombs a thousandfold
EXPANSION_ALLOWANCE = 256_000_000
PART_BYTES = 1 << 20

GZIP_START = b"\x1f\x8b"
ZSTD_START = b"\x28\xb5\x2f\xfd"
ZIP_START = b"PK\x03\x04"

# zipfile raises RuntimeError for a password, and its subclass for an unknown method.
UNPACKING_ERRORS = (EOFError, zlib.error, zipfile.BadZipFile, RuntimeError)
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}


@dataclass(frozen=True)
class Stored:
    """Equal for one file, whatever its label."""

    label: str = field(compare=False)
    size: int
    open: Callable[[], IO[bytes]] = field(compare=False)
    place: Path | IO[bytes]

    @classmethod
    def at(cls, path: Path, label: str) -> Stored:
        return cls(label, path.stat().st_size, lambda: path.open("rb"), path)

    @classmethod
    def copy_of(cls, pipe: IO[bytes], label: str) -> Stored:
        """A table is read more than once. The copy has no name, so no ending leaves it behind."""
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        turn = threading.Lock()

        def reopen() -> IO[bytes]:
            return io.BufferedReader(_OwnPosition(copy, turn))

        weakref.finalize(reopen, copy.close)
        # One system call at a time, or a signal would wait for as long as the pipe is quiet.
        while part := cast(io.BufferedIOBase, pipe).read1(PART_BYTES):
            copy.write(part)
        return cls(label, copy.tell(), reopen, copy)

    @property
    def path(self) -> Path | None:
        return self.place if isinstance(self.place, Path) else None

    def check_expansion(self, unpacked_size: int) -> None:
        if unpacked_size > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * self.size):
            raise VarmatchError(
                f"{self.label}: unpacks to over {MAX_EXPANSION} times its size, which is the limit"
            )

    def is_packed(self) -> bool:
        with self.open() as file:
            return file.read(len(ZIP_START)).startswith((GZIP_START, ZSTD_START, ZIP_START))

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        """The contents, out of gzip, Zstandard or a zip archive of one file."""
        errors: tuple[type[Exception], ...] = UNPACKING_ERRORS
        try:
            with ExitStack() as opened:
                file = opened.enter_context(self.open())
                start = file.read(len(ZIP_START))
                file.seek(0)
                if start.startswith(GZIP_START):
                    file = cast(IO[bytes], gzip.GzipFile(fileobj=file))
                elif start == ZSTD_START:
                    from compression import zstd  # which some builds of Python lack

                    errors += (zstd.ZstdError,)
                    file = cast(IO[bytes], zstd.ZstdFile(file))
                elif start == ZIP_START:
                    file = self._only_file(opened.enter_context(zipfile.ZipFile(file))) or file
                    file.seek(0)
                yield opened.enter_context(file)
        except errors as error:
            raise VarmatchError(f"{self.label}: cannot be unpacked ({error})") from error

    def contents(self) -> bytes:
        """All of it, unpacked, for the formats that are not read from start to end."""
        whole = io.BytesIO()
        with self.unpacked() as file:
            while part := file.read(PART_BYTES):
                whole.write(part)
                self.check_expansion(whole.tell())
        return whole.getvalue()

    def _only_file(self, archive: zipfile.ZipFile) -> IO[bytes] | None:
        """None for a workbook, which is a zip archive too."""
        if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
            return None
        names = archived_files(archive)
        if len(names) != 1:
            raise VarmatchError(f"{self.label}: holds {len(names)} files, not one; unpack it first")
        return archive.open(names[0])


def archived_files(archive: zipfile.ZipFile) -> list[str]:
    """Without folders, and the hidden files that macOS adds."""
    return [name for name in archive.namelist() if name.rpartition("/")[2][:1] not in ("", ".")]


class _OwnPosition(io.RawIOBase):
    """One of several readers of an open file."""

    def __init__(self, file: IO[bytes], turn: threading.Lock) -> None:
        self.file = file
        self.turn = turn
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with self.turn:
            self.file.seek(self.position)
            self.position = self.file.seek(offset, whence)
        return self.position

    def readinto(self, buffer: Any) -> int:
        with self.turn:
            self.file.seek(self.position)
            part = self.file.read(len(buffer))
        buffer[: len(part)] = part
        self.position += len(part)
        return len(part)
