"""When two headers are one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from varmatch_cli.lexicon.vocabulary import informative_name, normal_name

_SPACING = re.compile(r"[\s_]+")
_LABEL = re.compile(r"[a-z] ?\d+(?: \d)?")  # Q1 means nothing alone, but is the Q1 of next year


def name_keys(names: Sequence[str]) -> list[str]:
    """Each name without case and spacing, unless only those tell it from another of its header."""
    keys = [_SPACING.sub("", unicodedata.normalize("NFKC", name).casefold()) for name in names]
    uses = Counter(keys)
    # No key starts with a space, so these cannot meet one.
    return [key if uses[key] == 1 else f" {name}" for key, name in zip(keys, names, strict=True)]


def header_key(names: Sequence[str]) -> tuple[str, ...]:
    """Equal for headers that differ only in case, spacing and order."""
    return tuple(sorted(name_keys(names)))


def positions_in(names: Sequence[str], header: Sequence[str]) -> list[int]:
    """Where each column of the header stands among names that have the same `header_key`."""
    position = {key: i for i, key in enumerate(name_keys(names))}
    return [position[key] for key in name_keys(header)]


def namesake_keys(names: Sequence[str]) -> list[str]:
    """Equal for the same name in two headers, whatever its punctuation. Empty for a placeholder."""
    normal = [normal_name(name) for name in names]
    uses = Counter(words.replace(" ", "") for words in normal)
    keys = []
    for name, words, exact in zip(names, normal, name_keys(names), strict=True):
        letters = words.replace(" ", "")
        if name and (not letters or uses[letters] > 1):  # only its signs name it, as in `#`
            keys.append(exact)
        else:
            keys.append(letters if informative_name(name) or _LABEL.fullmatch(words) else "")
    return keys
