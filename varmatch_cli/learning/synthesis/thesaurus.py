"""Other ways to say a name, and the words that set sibling columns apart."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from pathlib import Path
from random import Random

from babel.dates import get_month_names

from varmatch_cli.learning.corpus.names import ENGLISH, NameData, NamePair
from varmatch_cli.lexicon.vocabulary import informative_name, normal_name, variables

MIN_CONTRAST_HEADERS = 3  # fewer may be one publisher's accident
MAX_CONTRAST_WORDS = 4  # more than this in one place are a list of codes
MAX_SYNONYM_WORDS = 4  # a longer meaning is a description
MIN_LANGUAGE_PHRASES = 300
MONTH_LANGUAGES = "en de fr es it pt nl pl sv da fi cs tr ru uk ja".split()
YEARS = range(1990, 2036)

_SEEDS = tomllib.loads(Path(__file__).with_name("header_words.toml").read_text(encoding="utf-8"))
FILLERS: list[str] = _SEEDS["fillers"]


@dataclass(frozen=True)
class Contrast:
    """Qualifiers that exclude each other, each with its synonyms."""

    sides: Sequence[Sequence[str]]
    is_ordered: bool = False


def _words(listed: str) -> list[str]:
    return listed.split(", ")


def _months() -> Contrast:
    def names(month: int) -> list[str]:
        forms = [get_month_names("abbreviated", locale="en")[month]] * 4
        forms += [get_month_names("wide", "stand-alone", code)[month] for code in MONTH_LANGUAGES]
        return list(map(normal_name, forms))

    return Contrast([names(month) for month in range(1, 13)])


SYNONYMS = [_words(listed) for listed in _SEEDS["synonyms"]]
SEEDED_CONTRASTS = [
    *(Contrast([*map(_words, sides)], is_ordered=True) for sides in _SEEDS["ordered"]),
    *(Contrast([*map(_words, sides)]) for sides in _SEEDS["unordered"]),
    *[_months(), Contrast([[str(year)] for year in YEARS])] * 3,
]


_QUALIFIERS = {word for each in SEEDED_CONTRASTS for side in each.sides for word in side}


def favourite(words: Sequence[str], rng: Random) -> str:
    """One of some synonyms, more often an early one."""
    return words[int(len(words) * rng.random() ** 2)]


class Thesaurus:
    def __init__(self, data: NameData, corpus_headers: Iterable[Sequence[str]]) -> None:
        normal = (
            tuple(dict.fromkeys(filter(None, map(informative_name, header))))
            for header in [*data.headers, *corpus_headers]
        )
        self.headers = [header for header in dict.fromkeys(normal) if len(header) > 1]
        self.pairs = data.pairs
        self._seeded: dict[str, list[str]] = defaultdict(list)
        for group in [*SYNONYMS, *(side for each in SEEDED_CONTRASTS for side in each.sides)]:
            for word, other in permutations(group, 2):
                self._seeded[word].append(other)

        # By language, in the order of the file, where neighbours are on one subject.
        self.held_out: dict[str, list[NamePair]] = defaultdict(list)
        for pair in data.pairs:
            if pair.is_held_out:
                self.held_out[pair.language].append(pair)
        self._synonyms: dict[str, list[str]] = defaultdict(list)
        self._translations: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for pair in data.pairs:
            if pair.language != ENGLISH:
                self._translations[pair.language].setdefault(pair.meaning, []).append(pair.name)
            elif pair.meaning.count(" ") < MAX_SYNONYM_WORDS:
                self._synonyms[pair.meaning].append(pair.name)
                self._synonyms[pair.name].append(pair.meaning)
        self.languages = [
            language
            for language, phrases in sorted(self._translations.items())
            for _ in range(len(phrases) // MIN_LANGUAGE_PHRASES)
        ]
        self.found_contrasts = [
            pair
            for pair, count in _contrasts_in(self.headers).items()
            if count >= MIN_CONTRAST_HEADERS and pair[1] not in self._seeded.get(pair[0], ())
        ]
        self._rivals: dict[str, list[str]] = defaultdict(list)
        seeded = (
            (first[0], second[0])
            for each in SEEDED_CONTRASTS
            for first, second in combinations(each.sides, 2)
        )
        for word, other in [*self.found_contrasts, *seeded]:
            self._rivals[word].append(other)
            self._rivals[other].append(word)

    def is_qualifier(self, word: str) -> bool:
        return word in _QUALIFIERS

    def rivals_of(self, word: str) -> list[str]:
        """The words that would name another column in this one's place."""
        return self._rivals.get(word, [])

    def seeded_pairs(self) -> Iterator[NamePair]:
        for word, others in self._seeded.items():
            yield from (NamePair(other, word) for other in dict.fromkeys(others))
        for variable in variables().values():
            yield from (NamePair(normal_name(name), variable.label) for name in variable.names[1:])

    def contrast(self, rng: Random) -> Contrast:
        if self.found_contrasts and rng.random() < 0.2:
            return Contrast([[word] for word in rng.choice(self.found_contrasts)])
        return rng.choice(SEEDED_CONTRASTS)

    def synonym(self, name: str, rng: Random) -> str:
        """The name with one word, or all of it, said otherwise, if any other way is known."""
        if name in self._synonyms and rng.random() < 0.5:
            return rng.choice(self._synonyms[name])
        words = name.split()
        source = self._seeded if rng.random() < 0.7 else self._synonyms
        if known := [i for i, word in enumerate(words) if word in source]:
            place = rng.choice(known)
            words[place] = favourite(source[words[place]], rng)
        return " ".join(words)

    def translation(self, name: str, language: str, rng: Random) -> list[str | None]:
        """The name whole, or else word by word, with None for a word that is not known."""
        phrases = self._translations[language]

        def translated(phrase: str) -> str | None:
            for english in [phrase, *self._seeded.get(phrase, ())[:2]]:
                if english in phrases:
                    return rng.choice(phrases[english])
            return phrase if phrase.isdecimal() else None

        whole = translated(name)
        return [whole] if whole else [translated(word) for word in name.split()]


def _contrasts_in(headers: Iterable[Sequence[str]]) -> Counter[tuple[str, str]]:
    """In how many headers two names differ by just these two words."""
    counts: Counter[tuple[str, str]] = Counter()
    for header in headers:
        by_rest = defaultdict(set)
        for words in map(str.split, header):
            for place, word in enumerate(words if len(words) > 1 else ()):
                by_rest[(*words[:place], "", *words[place + 1 :])].add(word)
        rivals = (sorted(some) for some in by_rest.values() if len(some) <= MAX_CONTRAST_WORDS)
        counts.update(sorted({pair for some in rivals for pair in combinations(some, 2)}))
    return counts
