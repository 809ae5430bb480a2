"""Whether values are labels, and how one vocabulary of them maps onto another."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from varmatch_cli.cleaning.comparing import label_pairs
from varmatch_cli.lexicon.name_hints import mostly, names_an_id, names_free_text
from varmatch_cli.lexicon.spellings import LEVEL_WORDS, MISSING, MISSING_SIGNS

MAX_LABELS = 1_000
MAX_LABEL_LENGTH = 50  # on average. Longer ones are sentences
FEW_LABELS = 12  # so few may be a category even in a file too short for them to repeat
REPEATS = 1.5  # how often a file's labels come, on average
MAX_COMPARED = 40  # among more labels, many are nearly the same and still differ
HABIT = 0.1  # of so many, a smaller share that differs in spelling may be other names
RARE = 0.1  # beside a label ten times as common, one that is nearly the same may be a slip
_GAP_LIKE_WORDS = {"Na", "Nan", "Nat"}


@dataclass
class Relabelling:
    values: dict[str, str] = field(default_factory=dict)
    unsure: dict[str, list[str]] = field(default_factory=dict)  # with their candidates


def may_be_label(cell: str, others: Collection[str]) -> bool:
    """Whether a cell is a label, though it may be spelled like a gap: `none`, or `-` beside `+`."""
    if cell == "NA":
        return all(len(other) == 2 and other.isupper() for other in others)
    if cell in MISSING_SIGNS:
        return any(not any(map(str.isalnum, other)) for other in others if other != cell)
    return cell.lower() not in MISSING or cell.lower() in LEVEL_WORDS or cell in _GAP_LIKE_WORDS


def may_be_recoded(files: Sequence[Counter[str]], names: Sequence[str]) -> bool:
    """Whether the values, as counted in each file, are few and short enough, and no one's own."""
    values = set[str]().union(*files)
    is_long = sum(map(len, values)) > MAX_LABEL_LENGTH * len(values)
    is_few = (
        max(map(len, files), default=0) < MAX_LABELS
        and len(set(map(str.casefold, values))) < MAX_LABELS
    )
    return bool(values) and is_few and not is_long and not mostly(names_free_text, names)


def are_labels(files: Sequence[Counter[str]], names: Sequence[str]) -> bool:
    """Whether they are a few values that come again and again: no ids, and no free text."""
    if not may_be_recoded(files, names):
        return False
    keys = set(map(label_pairs.spelling_key, set[str]().union(*files)))
    has_digits = any(character.isdigit() for key in keys for character in key)
    is_id = mostly(names_an_id, names)
    is_repeated = any(counts.total() >= REPEATS * len(counts) > 0 for counts in files)
    if is_repeated and sum(counts.total() for counts in files) >= 2 * len(keys):
        return not (is_id and has_digits)
    return len(keys) <= FEW_LABELS and not has_digits and not is_id


def relabel(
    source: Counter[str], target: Counter[str], *, closed: bool, only_code_lists: bool = False
) -> Relabelling:
    """Map one vocabulary onto another. If that is `closed`, no other label is allowed."""
    if only_code_lists:
        return Relabelling(label_pairs.by_code_list(source, target, closed=closed))
    found = label_pairs.same_spelling(source, target)
    changes = sum(label != spelling for label, spelling in found.items())
    if not closed and len(source) > MAX_COMPARED and changes < HABIT * len(source):
        found = {label: label for label in source if label in target}
    if source.keys() - found.keys():
        found = label_pairs.by_code_list(source, target, closed=closed) | found
    reworded = {}
    if closed or not found:
        reworded = label_pairs.by_shared_words(source.keys() - found.keys(), target, closed=closed)
    found = (found | reworded) or label_pairs.by_abbreviation(source, target)
    unsure = {}
    for label in source:
        if label in found:
            continue
        if not found and _are_numbered(source, target):
            unsure[label] = list(target)
        elif closed or reworded:
            unsure[label] = label_pairs.candidates(label, list(target), closed=True)
        elif max(len(source), len(target)) <= MAX_COMPARED:
            near = label_pairs.candidates(label, list(target), closed=False)
            unsure[label] = [other for other in near if _may_be_slip(label, other, source)]
    return Relabelling(found, {label: near for label, near in unsure.items() if near})


def _are_numbered(source: Collection[str], target: Collection[str]) -> bool:
    """Only a code book says which number is which word."""
    are_few = max(len(source), len(target)) <= FEW_LABELS
    return are_few and all(map(str.isdigit, source)) and not any(w[0].isdigit() for w in target)


def _may_be_slip(label: str, other: str, source: Counter[str]) -> bool:
    """A file that uses both labels often means two things by them."""
    return other not in source or source[label] <= RARE * source[other]
