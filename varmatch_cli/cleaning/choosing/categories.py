"""Giving each value of a column of labels one spelling."""

from collections import Counter
from collections.abc import Sequence

from varmatch_cli.cleaning.choosing.strands import Strand
from varmatch_cli.cleaning.choosing.survey import Survey
from varmatch_cli.cleaning.comparing import label_pairs
from varmatch_cli.cleaning.comparing.relabelling import (
    HABIT,
    MAX_COMPARED,
    Relabelling,
    may_be_label,
    relabel,
)
from varmatch_cli.cleaning.rules import Rule
from varmatch_cli.lexicon.code_lists import TRUTH_VALUES
from varmatch_cli.lexicon.spellings import MISSING_SIGNS

FIRST_FILE_EDGE = 1.1  # between spellings that are about as common, the first file's wins
SHOWN = 3
_SURE_LETTERS = ({"y", "n"}, {"t", "f"})  # S and N may be south and north


def label_counts(survey: Survey) -> Counter[str]:
    return survey.values + Counter(gap for gap in survey.gaps if may_be_label(gap, survey.values))


def are_truths(surveys: Sequence[Survey]) -> bool:
    """Whether every file says yes and no in some language, and one of them beyond doubt."""
    vocabularies = [{value.lower() for value in survey.values} for survey in surveys]
    words = set().union(*vocabularies)
    if not words or words - TRUTH_VALUES.keys():
        return False
    meanings = {TRUTH_VALUES[word] for word in words if len(word) > 1 and word.isalpha()}
    has_letters = any(pair <= words for pair in _SURE_LETTERS)
    return len(meanings) == 2 or has_letters or bool(words & {"yes", "true", "false"})


def _vocabularies(counts: Sequence[Counter[str]]) -> list[Counter[str]]:
    """Files that share half of their labels speak alike. Words, and the most used, come first."""
    merged: list[Counter[str]] = []
    for own in filter(None, counts):
        for other in merged:
            if 2 * len(own.keys() & other.keys()) > min(len(own), len(other)):
                other.update(own)
                break
        else:
            merged.append(Counter(own))
    uses = [own.total() * (FIRST_FILE_EDGE if own is merged[0] else 1) for own in merged]
    order = sorted(range(len(merged)), key=lambda i: (all(map(str.isdigit, merged[i])), -uses[i]))
    return [merged[i] for i in order]


def _unified(vocabulary: Counter[str]) -> dict[str, str]:
    """Within one vocabulary: each label's commonest spelling."""
    usual: dict[str, str] = {}
    found = {}
    for label, _ in vocabulary.most_common():
        key = label_pairs.spelling_key(label)
        is_case_telling = len(key) <= label_pairs.SHORT_CODE and key not in TRUTH_VALUES
        found[label] = label if is_case_telling else usual.setdefault(key, label)
    kept = _recounted(vocabulary, found)
    if len(kept) > MAX_COMPARED and len(vocabulary) - len(kept) < HABIT * len(kept):
        return {}
    listed = label_pairs.by_code_list(kept, kept, closed=False) if len(kept) > 2 else {}
    listed = {label: other for label, other in listed.items() if other in kept}
    return {label: listed.get(spelling, spelling) for label, spelling in found.items()}


def _recounted(vocabulary: Counter[str], recoding: dict[str, str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for label, count in vocabulary.items():
        counts[recoding.get(label, label)] += count
    return counts


def choose_labels(
    strands: Sequence[Strand], rule: Rule, *, only_code_lists: bool = False
) -> dict[str, str]:
    """Find each strand's `values` and `unsure`. Returns what becomes of every label."""
    permitted = rule.permitted
    counts = [label_counts(strand.survey) for strand in strands]
    reference = Counter(permitted or rule.labels)
    whole = Relabelling()
    for vocabulary in _vocabularies(counts):
        within = {} if only_code_lists or permitted else _unified(vocabulary)
        own = _recounted(vocabulary, within)
        across = Relabelling()
        if reference:
            across = relabel(
                own, reference, closed=bool(permitted), only_code_lists=only_code_lists
            )
        for label in vocabulary:
            spelling = within.get(label, label)
            whole.values.setdefault(label, across.values.get(spelling, spelling))
            if spelling in across.unsure and label not in reference:
                whole.unsure[spelling] = across.unsure[spelling]
        if not permitted:
            sure = Counter({label: n for label, n in own.items() if label not in across.unsure})
            reference += _recounted(sure, across.values)
    for strand, own in zip(strands, counts, strict=True):
        _record(strand, own, whole, permitted)
    return whole.values


def _record(
    strand: Strand, own: Counter[str], whole: Relabelling, permitted: Sequence[str]
) -> None:
    gaps = [gap for gap in strand.survey.gaps if gap not in permitted]
    emptied = dict.fromkeys(
        gap for gap in gaps if gap not in own or (permitted and gap in MISSING_SIGNS)
    )
    changed = {label: whole.values[label] for label in own if whole.values[label] != label}
    strand.found["values"] = changed | emptied
    unsure = {
        label: whole.unsure[label]
        for label in own
        if label in whole.unsure and label not in strand.recipe.values
    }
    strand.found["unsure"] = unsure
    if unsure:
        guesses = [f'"{label}" ({" or ".join(near[:SHOWN])}?)' for label, near in unsure.items()]
        more = f" and {len(guesses) - SHOWN} more" if len(guesses) > SHOWN else ""
        strand.doubt("values", f"left as written: {', '.join(guesses[:SHOWN])}{more}")
