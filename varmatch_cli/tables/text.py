"""Text files as blocks of whole lines, in UTF-8 whatever the file's encoding."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.as_text import frame_from_text
from varmatch_cli.tables.encoding import UTF_8, find_encoding
from varmatch_cli.tables.storage import Stored
from varmatch_cli.tables.table import Chunk, Row, chunk_rows

type NumberedText = tuple[int, str]  # with the line on which it starts
type Parse = Callable[[Sequence[NumberedText]], list[list[str | None]]]  # records to their cells

BLOCK_BYTES = 1 << 22
JUDGED_BYTES = 1 << 22  # for the encoding
MAX_LINE_BYTES = 32_000_000

_LINE_END = re.compile(rb"\r\n?|\n")


@dataclass(frozen=True)
class TextFile:
    stored: Stored
    encoding: str

    @classmethod
    def open(cls, stored: Stored, encoding: str | None) -> TextFile:
        if encoding:
            try:
                "".encode(encoding)
            except LookupError, ValueError:
                cause = f"there is no encoding called {encoding}"
                raise VarmatchError(f"{stored.label}: {cause}") from None
            return cls(stored, encoding)
        with stored.unpacked() as file:
            return cls(stored, find_encoding(stored.label, file.read(JUDGED_BYTES)))

    @property
    def label(self) -> str:
        return self.stored.label

    @property
    def notes(self) -> list[str]:
        return [] if self.encoding == UTF_8 else [f"read as {self.encoding}"]

    @property
    def plain_path(self) -> Path | None:
        """The file, if its own bytes can be cut at line feeds."""
        is_plain = "\n".encode(self.encoding) == b"\n" and not self.stored.is_packed()
        return self.stored.path if is_plain else None

    def blocks(self, first_line: int = 1, max_line: int = MAX_LINE_BYTES) -> Iterator[bytes]:
        """The text from a line on, with its line ends as written.

        A UTF-8 file is handed on unchecked, since its parser checks it anyway: see `decode`.
        """
        unwanted = first_line - 1
        for block in self._whole_lines(max_line):
            start = 0
            for line_end in islice(_LINE_END.finditer(block), unwanted):
                start = line_end.end()
                unwanted -= 1
            if not unwanted and start < len(block):
                yield block[start:]

    def numbered_lines(self) -> Iterator[NumberedText]:
        """The lines that are not blank, without the blanks around them."""
        number = 0
        for block in self.blocks():
            for line in block.splitlines():
                number += 1
                if text := self.decode(line, number).strip():
                    yield number, text

    def decode(self, block: bytes, first_line: int) -> str:
        try:
            text = block.decode()
        except UnicodeDecodeError as error:
            raise self._undecodable(first_line + count_lines(block[: error.start])) from error
        if "\0" in text:
            line = first_line + count_lines(block[: block.index(b"\0")])
            raise VarmatchError(f"{self.label}, line {line}: holds a NUL byte, which is not text")
        return text

    def _whole_lines(self, max_line: int) -> Iterator[bytes]:
        open_line: list[bytes] = []
        for number, part in enumerate(self._parts()):
            if number == 0:
                part = part.removeprefix(codecs.BOM_UTF8)
            # A last \r may be half of \r\n.
            end = part.rfind(b"\n") + 1 or part.rfind(b"\r", 0, -1) + 1
            if end:
                yield b"".join([*open_line, memoryview(part)[:end]])
                open_line = []
            open_line.append(part[end:])
            if sum(map(len, open_line)) > max_line:
                raise VarmatchError(
                    f"{self.label}: has a line over the limit of {max_line:,} bytes"
                )
        if any(open_line):
            yield b"".join(open_line)

    def _parts(self) -> Iterator[bytes]:
        is_utf_8 = codecs.lookup(self.encoding).name == UTF_8
        decoder = codecs.getincrementaldecoder(self.encoding)()
        size = 0
        line = 1
        with self.stored.unpacked() as file:
            try:
                while part := file.read(BLOCK_BYTES):
                    size += len(part)
                    self.stored.check_expansion(size)
                    if not is_utf_8:
                        part = decoder.decode(part).encode()
                        line += count_lines(part)
                    yield part
                decoder.decode(b"", final=True)
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(self.encoding, "replace")
                raise self._undecodable(line + count_lines(before.encode())) from error
            except UnicodeError as error:  # UTF-16 without its mark
                raise self._undecodable(line) from error

    def _undecodable(self, line: int) -> VarmatchError:
        return VarmatchError(
            f"{self.label}, line {line}: is not {self.encoding} text; "
            "name the file's encoding with --encoding, for example cp1252"
        )


def count_lines(block: bytes) -> int:
    """How many lines end in it."""
    return block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")


def record_chunks(records: Iterable[NumberedText], width: int, parse: Parse) -> Iterator[Chunk]:
    """For the formats that Python parses record by record."""

    def rows(part: Sequence[NumberedText], wanted: Sequence[int]) -> list[Row]:
        return [[cell or "" for cell in row] for row in parse([part[i] for i in wanted])]

    def frame(part: Sequence[NumberedText], schema: pl.Schema) -> pl.DataFrame:
        return frame_from_text(zip(*parse(part), strict=True), schema)

    for part in _in_batches(records, width):
        yield Chunk(len(part), partial(rows, part), partial(frame, part))


def _in_batches(records: Iterable[NumberedText], width: int) -> Iterator[list[NumberedText]]:
    """As many at a time as make a chunk."""
    most = chunk_rows(width)
    batch: list[NumberedText] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record[1])
        if len(batch) == most or size > BLOCK_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch
