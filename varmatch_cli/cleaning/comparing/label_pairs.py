"""Finding the labels of one vocabulary that mean those of another."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

from varmatch_cli.lexicon.code_lists import LIST_NAMES, wide_code_list

type Recoding = dict[str, str]

COVERED = 0.6  # of a vocabulary, by a code list; the rest are the likes of `unknown`
ALIKE = 0.7  # of a vocabulary, in the form of the other: the rest are its own variants
SHORT_CODE = 3  # letters. At this length case and accents may be all that tells two apart
LONG_ENOUGH = 5  # letters, for a word to be the same without its accents
MAX_ABBREVIATED = 20  # among more labels, a beginning is unique by chance
NEAR = 88  # of 100: a slip of one letter in a word of eight or so
MAX_CANDIDATES = 3
_OTHER_LETTERS = {"u", "x", "d"}  # for unknown, other and diverse


def same_spelling(source: Collection[str], target: Collection[str]) -> Recoding:
    """Labels that differ in case, spacing, hyphens or accents, where one alone fits."""
    keys = Counter(map(spelling_key, target))
    by_key = {spelling_key(label): label for label in target}
    own_keys = Counter(map(spelling_key, source))
    shared = {label: label for label in source if label in target}
    # Among labels that are otherwise written alike, `S` and `s` are two things.
    is_case_telling = any(label.lower() != label.upper() for label in shared)

    def fits(key: str) -> bool:
        is_plain = len(key) > SHORT_CODE or (own_keys[key] == 1 and not is_case_telling)
        return keys[key] == 1 and is_plain

    return {label: by_key[key] for label in source if fits(key := spelling_key(label))} | shared


@lru_cache(maxsize=1 << 14)
def spelling_key(label: str) -> str:
    """What is left of a label without its case and spacing. `1 2` stays apart from `12`."""
    words = re.sub(r"_|(?<=[^\W\d]{2})-(?=[^\W\d]{2})", " ", label.casefold()).split()
    key = "".join(f" {word}" if word[0].isdigit() else word for word in words).strip()
    if len(key) < LONG_ENOUGH:
        return key
    return re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", key))


@cache
def _entries(name: str, translated: bool) -> dict[str, tuple[str, ...]]:
    """By spelling, without any that stands for two entries."""
    found: dict[str, set[tuple[str, ...]]] = {}
    for entry in wide_code_list(name, translated=translated):
        for spelling in entry:
            found.setdefault(spelling_key(spelling), set()).add(entry)
    if name in ("sex", "weekday"):  # no convention says which number is which
        found = {key: entries for key, entries in found.items() if not key.isdigit()}
    return {key: entries.pop() for key, entries in found.items() if len(entries) == 1}


def _known(labels: Collection[str], name: str, translated: bool) -> dict[str, tuple[str, ...]]:
    """The entry of each label, if the list has most of them."""
    entries = _entries(name, translated)
    known = {label: entries[key] for label in labels if (key := spelling_key(label)) in entries}
    letters = {label.lower() for label in labels if len(label) == 1 and label.isalpha()}
    if name in ("yes", "sex") and letters:
        # M, T, W and F are no sexes, though three of them are in the list.
        pairs = zip(*wide_code_list(name, translated=False), strict=True)
        if not any(letters - _OTHER_LETTERS <= {a.lower(), b.lower()} for a, b in pairs):
            return {}
    return known if len(known) >= COVERED * len(labels) else {}


def by_code_list(source: Collection[str], target: Counter[str], *, closed: bool) -> Recoding:
    """Through a list that both are drawn from. Unless `closed`, the target may gain labels."""
    best: list[Recoding] = [{}]
    for name in LIST_NAMES:
        known = [_known(side, name, False) for side in (source, target)]
        if any(known) and any(
            len(k) < len(s) for k, s in zip(known, (source, target), strict=True)
        ):
            known = [_known(side, name, True) for side in (source, target)]
        own, wanted = known
        # One or two codes are in some list by chance; a name spelled out is not.
        has_word = any(map(_is_word, (*own, *wanted)))
        is_evident = has_word or name in ("yes", "sex") or len(set(own.values())) > SHORT_CODE
        if own and wanted and is_evident:
            recoding = _through_entries(own, wanted, target, closed=closed)
            if len(recoding) >= len(best[0]):
                best = [*best, recoding] if len(recoding) == len(best[0]) else [recoding]
        if len(best[0]) == len(source) and name != "country":
            break
    # Georgia is a country and a state, and so is CA. Where two lists fit, they must agree.
    return dict(set.intersection(*(set(recoding.items()) for recoding in best)))


def _through_entries(
    own: dict[str, tuple[str, ...]],
    wanted: dict[str, tuple[str, ...]],
    counts: Counter[str],
    *,
    closed: bool,
) -> Recoding:
    """Each entry takes the target's commonest form, such as the name or the two-letter code."""
    forms = Counter[int]()
    for label, entry in wanted.items():
        forms.update(dict.fromkeys(_forms_of(label, entry), counts[label]))
    form = min(forms, key=lambda each: (-forms[each], each))
    model = next(label for label, entry in wanted.items() if form in _forms_of(label, entry))
    written: dict[tuple[str, ...], str] = {}
    for label in sorted(wanted, key=lambda label: -counts[label]):
        written.setdefault(wanted[label], label)
    # Where both sides write names, `Russia` is no worse than the list's `Russian Federation`.
    is_alike = sum(form in _forms_of(*pair) for pair in own.items()) >= ALIKE * len(own)
    recoding = {}
    for label, entry in own.items():
        seen = written.get(entry)
        if seen and (closed or _length_class(seen) == _length_class(entry[form])):
            recoding[label] = seen
        elif not closed:
            recoding[label] = label if is_alike else _styled(entry[form], model)
    return recoding


def _forms_of(label: str, entry: tuple[str, ...]) -> list[int]:
    key = spelling_key(label)
    return [form for form, spelling in enumerate(entry) if spelling_key(spelling) == key]


def _is_word(label: str) -> bool:
    """`Low` and `Jan` are, but `LAX` is a code."""
    return len(label) > SHORT_CODE or (len(label) == SHORT_CODE and label[1:].islower())


def _length_class(label: str) -> int:
    """Codes of one, two and three letters are three kinds; all that is longer is a name."""
    return min(len(label), SHORT_CODE + 1)


def _styled(label: str, model: str) -> str:
    if model.isupper():
        return label.upper()
    return label.lower() if model.islower() else label[0].upper() + label[1:]


def by_shared_words(source: Collection[str], target: Collection[str], *, closed: bool) -> Recoding:
    """`II` against `Stage II`: all of one side's labels start or end with the same words."""
    (start, end), (own_start, own_end) = _shared_words(target), _shared_words(source)
    if (start, end) == (own_start, own_end) or bool(start + end) == bool(own_start + own_end):
        return {}
    cores = {label: label[len(own_start) : len(label) - len(own_end)] for label in source}
    rewritten = {label: start + core + end for label, core in cores.items()}
    matched = same_spelling(set(rewritten.values()), target)
    if not closed and (len(matched) < 2 or 2 * len(matched) < min(len(source), len(target))):
        return {}
    recoding = {label: matched[new] for label, new in rewritten.items() if new in matched}
    # A label that the target lacks follows suit, if it has the shape of those that it has.
    shapes = {_shape(cores[label]) for label in recoding}
    if not closed:
        recoding |= {
            label: new
            for label, new in rewritten.items()
            if label not in recoding and _shape(cores[label]) in shapes
        }
    return recoding


def _shape(label: str) -> str:
    return re.sub("[0-9]+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", label)))


def _shared_words(labels: Collection[str]) -> tuple[str, str]:
    if len(labels) < 2:
        return "", ""
    start = re.match(r"(?:[^\W\d_]{2,}\.?[ _-]+)*", os.path.commonprefix(list(labels)))
    ending = os.path.commonprefix([label[::-1] for label in labels])[::-1]
    end = re.search(r"(?:[ _-]+[^\W\d_]{2,})*$", ending)
    assert start and end
    is_negation = re.search(r"(?i)\b(?:no|non|not|un|ex|anti|nicht|ohne|sin|sans)\b", start[0])
    return ("", "") if is_negation else (start[0], end[0])


def by_abbreviation(source: Collection[str], target: Collection[str]) -> Recoding:
    """Only where every label of one side is the beginning or the initials of one of the other."""
    if not 2 <= len(source) <= MAX_ABBREVIATED or not 2 <= len(target) <= MAX_ABBREVIATED:
        return {}
    for short, long in ((source, target), (target, source)):
        fitting = {code: [label for label in long if abbreviates(code, label)] for code in short}
        meanings = {labels[0]: code for code, labels in fitting.items() if len(labels) == 1}
        if len(meanings) == len(short):
            return meanings if long is source else {code: m for m, code in meanings.items()}
    return {}


def abbreviates(code: str, label: str) -> bool:
    short, words = code.rstrip(".").casefold(), re.findall(r"[^\W_]+", label.casefold())
    is_code = short.isalpha() and len(short) <= SHORT_CODE + 1
    if not is_code or not _is_word(label) or len(label) <= len(short) + 1 or not words:
        return False
    initials = "".join(word[0] for word in words)
    return short == initials or (words[0].startswith(short) and words[0] != short)


def candidates(label: str, target: Sequence[str], *, closed: bool) -> list[str]:
    """What an unmatched label may stand for. Where it must be one of the target, guess freely."""
    from rapidfuzz import fuzz, process

    digits = re.findall("[0-9]+", label)
    alike = [other for other in target if re.findall("[0-9]+", other) == digits]
    scorer = fuzz.WRatio if closed else fuzz.ratio
    cutoff = NEAR - 10 if closed else NEAR
    near = process.extract(label, alike, scorer=scorer, processor=str.casefold, score_cutoff=cutoff)
    found = [other for other, _, _ in near]
    if closed:
        found += [other for other in target if abbreviates(label, other)]
        # IIb may be a kind of Stage II.
        endings = {other: other.casefold().rpartition(" ")[2] for other in target}
        kinds = [other for other, ending in endings.items() if label.casefold()[:-1] == ending]
        found = kinds + found
    return list(dict.fromkeys(found))[:MAX_CANDIDATES]
