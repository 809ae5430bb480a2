"""Writing a stream of text rows as CSV, Parquet or a workbook."""

import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from varmatch_cli.errors import VarmatchError
from varmatch_cli.tables.as_text import as_text

Writer = Callable[[Path, list[str], Iterable[pl.DataFrame]], None]

EXCEL_LIMITS = {-1: "1,048,576 rows and 16,384 columns", -2: "32,767 characters a cell"}


def write_table(path: Path, schema: pl.Schema, frames: Iterable[pl.DataFrame]) -> None:
    """Write frames whose columns have the schema's order and types, under the schema's names."""
    names = schema.names()
    renamed = (as_text(frame) for frame in frames)
    writer_for(path)(
        path, names, (f.rename(dict(zip(f.columns, names, strict=True))) for f in renamed)
    )


def keeps_types(output: Path) -> bool:
    return output.suffix.lower() in (".parquet", ".xlsx")


def check_format(output: Path) -> None:
    writer_for(output)


def writer_for(output: Path) -> Writer:
    writers = {
        ".csv": _write_csv,
        ".tsv": _write_csv,
        ".parquet": _write_parquet,
        ".xlsx": _write_excel,
    }
    if output.suffix.lower() not in writers:
        raise VarmatchError(f"{output}: the output's name must end in one of {', '.join(writers)}")
    return writers[output.suffix.lower()]


def _write_csv(path: Path, names: list[str], blocks: Iterable[pl.DataFrame]) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    with path.open("wb") as file:
        for number, block in enumerate(chain([_empty(names)], blocks)):
            # polars would quote empty text, to tell it from null.
            gaps_alike = block.select(pl.all().replace("", None))
            file.write(
                gaps_alike.write_csv(separator=separator, include_header=not number).encode()
            )


def _empty(names: list[str]) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(names, pl.String))


def _write_parquet(path: Path, names: list[str], blocks: Iterable[pl.DataFrame]) -> None:
    """polars cannot append to a file, so each block is written alone and then streamed on."""
    with tempfile.TemporaryDirectory(prefix=path.stem, dir=path.parent) as folder:
        parts: list[Path] = []
        try:
            for block in chain([_empty(names)], blocks):
                parts.append(Path(folder, f"{len(parts)}.parquet"))
                block.write_parquet(parts[-1], compression="lz4")
            pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)
        except pl.exceptions.PolarsError as error:
            raise OSError(str(error)) from error


def _write_excel(path: Path, names: list[str], blocks: Iterable[pl.DataFrame]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(prefix=path.stem, dir=path.parent) as folder:
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(
            chain([tuple(names)], chain.from_iterable(block.rows() for block in blocks))
        ):
            for position, cell in enumerate(row):
                if cell and (refusal := _write_text(sheet, number, position, cell)):
                    raise VarmatchError(
                        f"row {number + 1:,} does not fit a workbook, "
                        f"which holds {EXCEL_LIMITS[refusal]}; write .csv or .parquet"
                    )
        try:
            workbook.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _write_text(sheet: Any, row: int, column: int, cell: str) -> int:
    if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take this for markup
        return sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    return sheet.write_string(row, column, cell)
