"""Text files, plain or gzipped, as blocks of whole lines."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from varmatch_cli.errors import VarmatchError

ENCODINGS = {"utf_8": "utf-8", "utf_16": "utf-16", "cp1252": "Windows-1252"}  # by preference
BLOCK_CHARACTERS = 1 << 22
MAX_LINE_CHARACTERS = 32_000_000
MAX_EXPANSION = 200
EXPANSION_ALLOWANCE = 256_000_000


def expansion_limit(path: Path) -> int:
    """How many bytes a compressed file may unpack to."""
    return max(EXPANSION_ALLOWANCE, MAX_EXPANSION * path.stat().st_size)


@contextmanager
def _open_bytes(path: Path, label: str) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (OSError, EOFError, zlib.error) as error:
        raise VarmatchError(f"{label}: {getattr(error, 'strerror', None) or error}") from error


@dataclass(frozen=True)
class TextFile:
    path: Path
    label: str
    encoding: str

    @classmethod
    def open(cls, path: Path, label: str, encoding: str | None) -> "TextFile":
        if encoding:
            try:
                "".encode(codecs.lookup(encoding).name)
            except LookupError:
                raise VarmatchError(f"{label}: there is no encoding called {encoding}") from None
            return cls(path, label, encoding)
        with _open_bytes(path, label) as file:
            head = file.read(BLOCK_CHARACTERS)
        if len(head) == BLOCK_CHARACTERS and b"\n" in head:
            head = head[: head.rfind(b"\n")]  # not in the middle of a character
        fits = from_bytes(
            head, cp_isolation=[*ENCODINGS], threshold=100, preemptive_behaviour=False
        )
        possible = {name for fit in fits for name in fit.could_be_from_charset}
        return cls(path, label, next((ENCODINGS[e] for e in ENCODINGS if e in possible), "utf-8"))

    def blocks(self) -> Iterator[str]:
        """Yield the text with its line ends as written."""
        with _open_bytes(self.path, self.label) as file:
            stream = io.TextIOWrapper(file, self.encoding, newline="")
            room = expansion_limit(self.path)
            try:
                block = stream.read(BLOCK_CHARACTERS).removeprefix("\ufeff")
                while block:
                    rest_of_line = stream.readline(MAX_LINE_CHARACTERS)
                    room -= len(block) + len(rest_of_line)
                    self._check(block, len(rest_of_line), room)
                    yield block + rest_of_line
                    block = stream.read(BLOCK_CHARACTERS)
            except UnicodeError as error:
                raise VarmatchError(
                    f"{self.label}: is not {self.encoding} text throughout; "
                    "name its encoding with --encoding, for example cp1252"
                ) from error

    def _check(self, block: str, line_length: int, room: int) -> None:
        if "\0" in block:
            cause = "is not a text table (it holds NUL bytes); if it is UTF-16, pass --encoding"
        elif line_length >= MAX_LINE_CHARACTERS:
            cause = f"has a line over the limit of {MAX_LINE_CHARACTERS:,} characters"
        elif room < 0:
            cause = f"unpacks to over {MAX_EXPANSION} times its size, which is the limit"
        else:
            return
        raise VarmatchError(f"{self.label}: {cause}")
