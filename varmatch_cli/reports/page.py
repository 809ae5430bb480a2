"""A self-contained HTML page. It has no scripts, and its policy forbids loading anything."""

import html
from collections.abc import Iterable
from pathlib import Path

from varmatch_cli.files import atomic_write
from varmatch_cli.text import printable, shortened

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; margin: 2rem auto; max-width: 62rem; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem } h2 { font-size: 1.25rem; margin-top: 2.5rem } h3 { font-size: 1.05rem }
article { border: 1px solid #d5dbe3; border-radius: 6px; padding: .2rem 1rem .8rem; margin: .8rem 0; display: grid; grid-template-columns: repeat(auto-fit, minmax(19rem, 1fr)); gap: 0 1.5rem }
article.doubtful { border-color: #c77700; background: #fffaf0 }
h4 { margin: .6rem 0 .3rem } ul { margin: 0; padding-left: 1.1rem } .scroll { overflow-x: auto }
table { border-collapse: collapse; table-layout: fixed; width: 100%; margin-top: .6rem; font-size: 13px }
th, td { padding: 1px 4px; text-align: left; white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
td span { display: inline-block; height: .8em; margin-right: 4px }
.left { background: #2563a8 } .right { background: #d9822b }
svg text { font-size: 12px } svg circle:hover { stroke: #000; stroke-width: 2 }
"""


def escape(text: str, length: int = 300) -> str:
    return html.escape(printable(shortened(text, length)))


def write_page(path: Path, title: str, body: Iterable[str]) -> None:
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write(
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
            f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>\n"
        )
        file.writelines(part + "\n" for part in body)
        file.write("</html>\n")
