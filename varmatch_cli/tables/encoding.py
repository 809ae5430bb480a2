"""Which encoding a text file is in."""

import codecs
import re

from varmatch_cli.errors import VarmatchError

UTF_8 = "utf-8"
WESTERN = "Windows-1252"
WIDE_ENCODINGS = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
LATIN_ENCODINGS = ["cp1252", "cp1250", "cp1254", "cp1257"]
OTHER_SCRIPTS = "cp1251 koi8-r cp1253 cp1255 cp1256 cp874 cp932 euc-jp gb18030 cp950 cp949".split()

# chardet's scores are low on any table, so only their ratios mean anything.
WESTERN_SHARE = 0.6  # of the best score: Windows-1252 is far the commonest, so it wins near ties
CLEAR_LEAD = 1.5  # over the next reading, for any other encoding
CELLS_JUDGED = 1_000

_CELL_BOUNDARY = re.compile(rb'[\r\n\t,;"]+')
_WORD_OF_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}|(?:[\x81-\xff][\x40-\xff]){3}")


def find_encoding(label: str, head: bytes) -> str:
    """chardet's choice, if it is a clear one. UTF-8 needs no guess, which spares the import."""
    is_wide = b"\0" in head
    if not is_wide and _reading(head, UTF_8) is not None:
        return UTF_8
    import chardet

    if is_wide:
        wide = chardet.detect(head, include_encodings=WIDE_ENCODINGS, no_match_encoding=None)
        return (wide["encoding"] or UTF_8).lower()

    cells = [cell for cell in dict.fromkeys(_CELL_BOUNDARY.split(head)) if not cell.isascii()]
    evidence = b"\n".join(cells[:CELLS_JUDGED])
    candidates = LATIN_ENCODINGS + (OTHER_SCRIPTS if _WORD_OF_OTHER_SCRIPT.search(evidence) else [])
    guesses = chardet.detect_all(
        evidence, ignore_threshold=True, include_encodings=candidates, no_match_encoding=None
    )
    readings: dict[str, tuple[float, str]] = {}  # best first; several encodings may read alike
    for guess in guesses:
        if guess["encoding"] and (text := _reading(evidence, guess["encoding"])):
            readings.setdefault(text, (guess["confidence"], guess["encoding"]))
    (best_score, best), (next_score, _), *_ = [*readings.values(), (0.0, ""), (0.0, "")]
    western_score, _ = readings.get(_reading(evidence, WESTERN) or "", (0.0, ""))

    if not best or _is_partly_utf_8(cells):
        return UTF_8  # reading it will name the line that is not
    if western_score and western_score >= WESTERN_SHARE * best_score:
        return WESTERN
    if best_score > CLEAR_LEAD * next_score:
        return best
    line = head.count(b"\n", 0, head.find(cells[0])) + 1
    raise VarmatchError(
        f"{label}, line {line}: is not UTF-8, and its encoding is in doubt; "
        f"name it with --encoding, for example {codecs.lookup(best).name} or cp1252"
    )


def _is_partly_utf_8(cells: list[bytes]) -> bool:
    """Other encodings spell a cell of valid UTF-8 only by chance, and seldom one in four."""
    valid = sum(_reading(cell + b"\n", UTF_8) is not None for cell in cells[:CELLS_JUDGED])
    return 4 * valid > len(cells[:CELLS_JUDGED])


def _reading(head: bytes, encoding: str) -> str | None:
    """The text, which may stop in the middle of a character."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(head)
    except UnicodeError:
        return None
