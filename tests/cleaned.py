"""Running `stack --clean` on small tables, and reading what it wrote."""

from dataclasses import dataclass
from pathlib import Path

import varmatch_cli as varmatch
from tests.tables import read_back, write

HEADED = varmatch.ReadOptions(header=True, separator=",")


@dataclass
class Cleaned:
    table: dict
    rejects: list
    result: varmatch.Stacked

    def column(self, name):
        return next(column for column in self.result.mapping.columns if column.name == name)

    @property
    def doubts(self):
        return " | ".join(concern.message for concern in self.result.concerns)


def clean(*tables, output="out.csv", **options):
    files = [write(f"{number}.csv", table) for number, table in enumerate(tables, 1)]
    result = varmatch.stack(files, output, clean=True, options=HEADED, force=True, **options)
    rejects = read_back("out.rejects.csv") if Path("out.rejects.csv").exists() else {}
    table = read_back(output) if output.endswith(".csv") else {}
    return Cleaned(table, list(zip(*rejects.values(), strict=True)), result)


def numbered(cells, name="x"):
    """With a second column, so that a blank cell is no blank line."""
    cells = cells.split("|") if isinstance(cells, str) else cells
    return {"key": [f"k{number}" for number in range(len(cells))], name: cells}


def one_column(*files, name="x", **options):
    """Each file is its cells, separated by bars."""
    return clean(*(numbered(cells, name) for cells in files), **options)


def renamed(files, **options):
    """Like `one_column`, where each file has its own name for it, and a mapping places them."""
    layouts = {name: {"header": ["key", name]} for name in files}
    columns = [
        {"name": "key", "from": dict.fromkeys(files, "key")},
        {"name": next(iter(files)), "from": {name: name for name in files}},
    ]
    mapping = varmatch.Mapping.model_validate(
        {"version": 2, "columns": columns, "layouts": layouts}
    )
    return clean(
        *(numbered(cells, name) for name, cells in files.items()), mapping=mapping, **options
    )


def target(**fields):
    """A Table Schema, from each field's type or its keys."""
    described = ({"type": keys} if isinstance(keys, str) else keys for keys in fields.values())
    return {"fields": [{"name": n} | keys for n, keys in zip(fields, described, strict=True)]}
