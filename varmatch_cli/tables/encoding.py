"""Which encoding a text file is in: chardet's choice, if it is a clear one."""

import codecs
import re

from varmatch_cli.errors import VarmatchError

UTF_8 = "utf-8"
WESTERN = "Windows-1252"
WIDE_ENCODINGS = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
LATIN_ENCODINGS = ["cp1252", "cp1250", "cp1254", "cp1257"]
OTHER_SCRIPTS = "cp1251 koi8-r cp1253 cp1255 cp1256 cp874 cp932 euc-jp gb18030 cp950 cp949".split()

# chardet's scores are low on any table, so only their ratios mean anything.
WESTERN_SHARE = 0.75  # of the best score: Windows-1252 is far the commonest, so it wins near ties
LEAD_OVER_WESTERN = 3.0
LEAD_OVER_NEXT = 1.5
CELLS_JUDGED = 1_000
CONTEXT_BYTES = 2_000
CHANCE_OF_UTF_8 = 0.25  # the most cells that another script spells as valid UTF-8 by accident

_CELL_BOUNDARY = re.compile(rb'[\r\n\t,;"]+')
_WORD_OF_OTHER_SCRIPT = re.compile(
    rb"[\x80-\xff]{3}|(?:[\x81-\xff][\x40-\xff]){3}|^[\x81-\xff][\x81-\xff]$", re.MULTILINE
)
_ACCENTED_WORD = re.compile(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][A-Za-z]")


def find_encoding(label: str, head: bytes) -> str:
    """Text that is partly UTF-8 counts as UTF-8, so that reading it names the line that is not."""
    if b"\0" in head:
        return next((encoding.lower() for _, encoding in _guesses(head, WIDE_ENCODINGS)), UTF_8)
    if head.isascii() or head.startswith(codecs.BOM_UTF8) or _reading(head, UTF_8):
        return UTF_8

    cells = [cell for cell in dict.fromkeys(_CELL_BOUNDARY.split(head)) if not cell.isascii()]
    lines = [cell + b"\n" for cell in cells[:CELLS_JUDGED]]
    words = b"".join(lines)
    share_of_utf_8 = sum(_reading(line, UTF_8) is not None for line in lines) / len(lines)
    if _WORD_OF_OTHER_SCRIPT.search(words):
        guesses = _guesses(words, LATIN_ENCODINGS + OTHER_SCRIPTS)
    elif _ACCENTED_WORD.search(words):  # the language shows in the unaccented words too
        guesses = _guesses(words + head[:CONTEXT_BYTES], LATIN_ENCODINGS)
    else:  # only signs such as £ and €
        guesses = [(1.0, WESTERN)]
    readings: dict[str | None, tuple[float, str]] = {}  # several encodings may read alike
    for score, encoding in guesses:
        readings.setdefault(_reading(words, encoding), (score, encoding))
    readings.pop(None, None)
    (best_score, best), (next_score, _), *_ = [*readings.values(), (0.0, ""), (0.0, "")]
    western = _reading(words, WESTERN)
    western_score, _ = readings.get(western, (0.0, ""))

    if western and western_score >= WESTERN_SHARE * best_score:
        return UTF_8 if share_of_utf_8 else WESTERN
    if not best or share_of_utf_8 > CHANCE_OF_UTF_8:
        return UTF_8
    if best_score > max(LEAD_OVER_NEXT * next_score, LEAD_OVER_WESTERN * western_score):
        return best
    line = head.count(b"\n", 0, head.find(cells[0])) + 1
    raise VarmatchError(
        f"{label}, line {line}: is not UTF-8, and its encoding is in doubt; "
        f"name it with --encoding, for example {codecs.lookup(best).name} or cp1252"
    )


def _guesses(text: bytes, encodings: list[str]) -> list[tuple[float, str]]:
    """Best first, with their scores."""
    import chardet  # which a run on UTF-8 need not wait for

    guesses = chardet.detect_all(
        text, ignore_threshold=True, include_encodings=encodings, no_match_encoding=None
    )
    return [(guess["confidence"], guess["encoding"]) for guess in guesses if guess["encoding"]]


def _reading(head: bytes, encoding: str) -> str | None:
    """The text, which may stop in the middle of a character."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(head)
    except UnicodeError:
        return None
