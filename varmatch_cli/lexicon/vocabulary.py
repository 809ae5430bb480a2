"""What column names mean: their normal form, placeholders, and a list of known variables."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

_CAMEL_HUMP = re.compile(r"(?<=[a-zß-ÿ])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_PLACEHOLDER = re.compile(
    r"(?:unnamed|untitled|col|column|field|var|variable|attr|att|attribute|feature|feat|spalte"
    r"|columna|colonne|colonna|coluna|kolom|feld|campo|столбец|列)[ \d]*(?:level[ \d]+)?"
    r"|(?!(?:18|19|20)\d\d$)[a-z]? ?\d+(?: \d)?|(?:col|column) [a-z]{1,2}|"
)

# Names that say a column exists, but not which variable it holds.
VAGUE_NAMES = frozenset(
    "name names nombre nom nome naam название id no nr num number code key type typ tipo kind "
    "class category kategorie categoria group label value values val wert valor valeur total "
    "sum count status level index time other others text data source target size rate ratio "
    "mean average variable item subject site location line event role mode method model series "
    "period start end from to change response order unit flag field sample obs condition result "
    "score info reference ref format style origin stage block zone term measure indicator".split()
)


@dataclass(frozen=True)
class Variable:
    label: str
    kind: str  # n, t, d or a: see variables.txt
    personal: bool
    names: tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def normal_name(name: str) -> str:
    """`BirthDate`, `birth_date` and `Birth date` all give `birth date`."""
    spaced = _CAMEL_HUMP.sub(" ", name[:200])
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", spaced.casefold()))
    return " ".join(_WORD.findall(plain))


def informative_name(name: str) -> str:
    """The normal form, or nothing for a placeholder such as `col3` or `Unnamed: 2`."""
    normal = normal_name(name)
    return "" if _PLACEHOLDER.fullmatch(normal) else normal


def telling_name(name: str) -> str:
    """The normal form of a name, or nothing if it is vague or under three characters."""
    normal = informative_name(name)
    return "" if normal in VAGUE_NAMES or (len(normal) < 3 and normal.isascii()) else normal


@cache
def variables() -> dict[str, Variable]:
    lines = Path(__file__).with_name("variables.txt").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if line[0] != "#"]
    return {
        label: Variable(label, kind, personal == "p", (label, *others.split(", ")))
        for label, kind, personal, others in rows
    }


@cache
def _variables_by_name() -> dict[str, list[Variable]]:
    named: dict[str, list[Variable]] = {}
    for variable in variables().values():
        for name in variable.names:
            named.setdefault(name if name.isascii() else normal_name(name), []).append(variable)
    return named


def variables_named(normal: str) -> list[Variable]:
    """The known variables that go by this normal name."""
    return _variables_by_name().get(normal, [])
