"""When two headers are one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_SPACING = re.compile(r"[\s_]+")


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
