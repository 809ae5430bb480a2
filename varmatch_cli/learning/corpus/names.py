"""Column names with their meanings, and whole headers, as training material."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from varmatch_cli.errors import VarmatchError
from varmatch_cli.lexicon.vocabulary import normal_name
from varmatch_cli.options import PathName, ReadOptions
from varmatch_cli.tables.as_text import as_text
from varmatch_cli.tables.reading import read

ENGLISH = "en"

_HEADER = TypeAdapter(list[str])


@dataclass(frozen=True)
class NamePair:
    """Both are in their normal form."""

    name: str
    meaning: str
    language: str = ENGLISH
    is_held_out: bool = False  # from the name encoder, so that the scorer meets its errors too


@dataclass
class NameData:
    pairs: list[NamePair] = field(default_factory=list)
    headers: list[list[str]] = field(default_factory=list)


def read_name_data(paths: Sequence[PathName]) -> NameData:
    """Each file is a table of `name` and `meaning`, or one whose `names` are lists."""
    data = NameData()
    for path in paths:
        for row in _rows(Path(path)):
            if "meaning" in row:
                name, meaning = normal_name(row["name"]), normal_name(row["meaning"])
                language = row.get("language") or ENGLISH
                if name and meaning:
                    data.pairs.append(NamePair(name, meaning, language, row.get("split") == "dev"))
            else:
                data.headers.append(_header(row["names"], path))
    return data


def _rows(path: Path) -> Iterator[dict[str, str]]:
    table = read(path, ReadOptions(header=True))
    names = [name.casefold() for name in table.names]
    if not ({"name", "meaning"} <= set(names) or ("names" in names and "meaning" not in names)):
        raise VarmatchError(f'{path}: needs the columns "name" and "meaning", or "names"')
    for frame in table.frames():
        for row in as_text(frame).fill_null("").iter_rows():
            yield dict(zip(names, row, strict=True))


def _header(cell: str, path: PathName) -> list[str]:
    try:
        return _HEADER.validate_json(cell)
    except ValidationError as error:
        raise VarmatchError(f'{path}: "names" must be lists of text, not {cell[:40]}') from error
