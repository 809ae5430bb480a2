"""Self-contained HTML pages, from the templates beside this module."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from varmatch_cli.support.files import atomic_write
from varmatch_cli.support.printing import printable, shortened

MAX_TEXT = 300  # characters; a cell may hold a whole document


def write_page(path: Path, template: str, **context: object) -> None:
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(_environment().get_template(template).generate(context))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = _shown
    environment.filters["percent"] = "{:.0%}".format
    environment.filters["probability"] = "{:.2f}".format
    return environment


def _shown(text: str, length: int = MAX_TEXT) -> str:
    """Users' text, short and without control characters. Autoescape sees to the markup."""
    return printable(shortened(text, length))
