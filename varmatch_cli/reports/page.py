"""A self-contained HTML page. It has no scripts, and its policy forbids loading anything."""

import html
from collections.abc import Iterable
from pathlib import Path

from varmatch_cli.support.files import atomic_write
from varmatch_cli.support.printing import printable, shortened

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def escape(text: str, length: int = 300) -> str:
    return html.escape(printable(shortened(text, length)))


def write_page(path: Path, title: str, body: Iterable[str]) -> None:
    style = Path(__file__).with_suffix(".css").read_text()
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write(
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            f"<title>{escape(title)}</title><style>{style}</style><h1>{escape(title)}</h1>\n"
        )
        file.writelines(part + "\n" for part in body)
        file.write("</html>\n")
