"""The same columns as another source would name them."""

import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from random import Random

import numpy as np

from varmatch_cli.learning.corpus.tables import Column, CorpusTable
from varmatch_cli.learning.synthesis.abbreviating import LEGIBLE, Shortening, initials, stubs
from varmatch_cli.learning.synthesis.thesaurus import FILLERS, Thesaurus
from varmatch_cli.lexicon.vocabulary import informative_name, normal_name, variables
from varmatch_cli.model.model import Model
from varmatch_cli.support.arrays import Array

GENERIC_NAMES = ("id", "value", "name", "type", "code", "data", "number", "status", "key", "label")
_VAGUE_BY_KIND = {
    "t": ("name", "name", "title", "label", "type", "description", "category"),
    "d": ("date", "date", "time", "period"),
    "n": ("value", "total", "number", "count", "amount"),
}
# The list of variables gives these many names that are no synonyms, such as `due date` and
# `ship date`, or `player` and `coach`.
ROLES = frozenset(["date", "timestamp", "time of day", "person name", "amount", "price"])
MIN_CLARITY = 0.99
NEIGHBOURHOOD = 1_500  # names looked through for one that is loosely like another
LOOSE_NEIGHBOURS = 12
COMMON_WORDS = 3_000
NEAR_WORDS = 10
# Cosines by the name encoder. Under the first, a name is another variable's; dates share a word.
UNLIKE = {"n": 0.3, "d": 0.55}
AKIN = 0.15
# Text says by itself what it is, so its names take more liberties than those of numbers.
LIBERTY = {"t": 2.5, "n": 0.4, "d": 0.4}


@dataclass(frozen=True)
class Habits:
    """For each way of departing from a name, the share of a source's names that do."""

    synonyms: float
    near_words: float  # a word gives way to one that only the word table holds to be near it
    rephrased: float
    loose: float  # a fitting name that no dictionary links to the other
    shortened: float
    cryptic: float
    shorten: Shortening
    language: str
    prefix: str


class Renamer:
    def __init__(self, tables: Sequence[CorpusTable], thesaurus: Thesaurus, model: Model) -> None:
        self.thesaurus = thesaurus
        self.encode = model.names
        self.embed = model.words.embed
        columns = [column for table in tables for column in table.columns]
        self.names = [column.name for column in columns]
        by_kind: dict[str, dict[str, None]] = defaultdict(dict)
        for column in columns:
            by_kind[column.kind][informative_name(column.name)] = None
        self._clear = {}
        for kind, vague in _VAGUE_BY_KIND.items():
            names = [*vague, *filter(None, by_kind[kind])]
            clarity = self.encode(names).clarity
            clear = [name for name, each in zip(names, clarity, strict=True) if each > MIN_CLARITY]
            self._clear[kind] = [*vague, *clear], self.embed([*vague, *clear])
        uses = Counter(
            word for names, _ in self._clear.values() for word in " ".join(names).split()
        )
        self._words = [word for word, _ in uses.most_common(COMMON_WORDS) if word.isalpha()]
        self._word_vectors = self.embed(self._words)

    def habits(self, rng: Random) -> Habits:
        is_foreign = self.thesaurus.languages and rng.random() < 0.14
        return Habits(
            synonyms=rng.choice([0, 0.2, 0.5, 0.8]),
            near_words=rng.choice([0, 0.1, 0.2, 0.4]),
            rephrased=rng.choice([0, 0.1, 0.25, 0.5]),
            loose=rng.choice([0, 0.04, 0.1, 0.2]),
            shortened=rng.choice([0, 0, 0, 0.3, 0.9]),
            cryptic=rng.choice([*[0] * 12, 0.1, 0.3, 0.6, 1]),
            shorten=rng.choice([*LEGIBLE, initials, stubs, stubs]),
            language=rng.choice(self.thesaurus.languages) if is_foreign else "",
            prefix=normal_name(rng.choice(self.names)) if rng.random() < 0.08 else "",
        )

    def rename(self, columns: Sequence[Column], rng: Random) -> list[str]:
        habits = self.habits(rng)
        originals = [normal_name(column.name) for column in columns]
        # A source often says in a name what the table is about: `price` becomes `ticket price`.
        topic = rng.choice(
            rng.choice([rng.choice(originals), self._clear_name(rng)]).split() or [""]
        )
        taken = set(originals)
        names = []
        for column, original in zip(columns, originals, strict=True):
            name = self._reworded(column, original, topic, habits, rng)
            if name in taken:  # a source still tells its own columns apart
                name = original
            taken.add(name)
            names.append(f"{habits.prefix} {self._respelled(name, habits, rng)}".strip())
        return names

    def rival(self, column: Column, rng: Random) -> str:
        """A clear name for another variable that could hold such values, or nothing."""
        name = informative_name(column.name)
        if name in _VAGUE_BY_KIND[column.kind] or self.encode([name]).clarity[0] < MIN_CLARITY:
            return ""
        words = name.split()
        opposed = [i for i, word in enumerate(words) if self.thesaurus.rivals_of(word)]
        if opposed and len(words) > 1 and rng.random() < 0.5:
            place = rng.choice(opposed)
            words[place] = rng.choice(self.thesaurus.rivals_of(words[place]))
            return " ".join(words)
        if column.kind == "t":  # which says by itself what it is, unless a qualifier denies it
            return ""
        names = self._near_names(name, column.kind, rng)
        if rng.random() < 0.5:
            names = rng.choices(self._clear[column.kind][0], k=LOOSE_NEIGHBOURS)
        others = [each for each in names if each not in _VAGUE_BY_KIND[column.kind]]
        likeness = self._likeness(name, others)
        return rng.choice([*compress(others, likeness < UNLIKE[column.kind])] or [""])

    def _likeness(self, name: str, others: Sequence[str]) -> Array:
        """By the name encoder, which has learned to part the names that share a header."""
        meanings = self.encode([name, *others]).meanings
        return meanings[1:] @ meanings[0]

    def _near_names(self, name: str, kind: str, rng: Random) -> list[str]:
        """By the word table, which holds related things close whether they are the same or not."""
        names, meanings = self._clear[kind]
        start = rng.randrange(max(1, len(names) - NEIGHBOURHOOD))
        likeness = meanings[start : start + NEIGHBOURHOOD] @ self.embed([name])[0]
        return [names[start + i] for i in np.argsort(-likeness)[:LOOSE_NEIGHBOURS]]

    def _clear_name(self, rng: Random) -> str:
        return rng.choice(self._clear[rng.choice("tn")][0])

    def _reworded(self, column: Column, name: str, topic: str, habits: Habits, rng: Random) -> str:
        if rng.random() < habits.synonyms:
            is_listed = column.variable in variables() and (
                column.variable not in ROLES or name in _VAGUE_BY_KIND["d"]
            )
            if is_listed and rng.random() < 0.5:
                name = normal_name(rng.choice(variables()[column.variable].names))
            else:
                name = self.thesaurus.synonym(name, rng)
        if rng.random() < habits.near_words:
            name = self._with_near_word(name, rng)
        if rng.random() < habits.rephrased:
            name = rephrased(name, topic, rng)
        if rng.random() < habits.loose * LIBERTY[column.kind]:
            name = self._loosely_like(name, column.kind, rng)
        return name

    def _with_near_word(self, name: str, rng: Random) -> str:
        """Real sources use synonyms that the name encoder was never shown."""
        words = name.split()
        if not words:
            return name
        place = rng.randrange(len(words))
        word = words[place]
        if word.isalpha() and not self.thesaurus.is_qualifier(word):
            nearest = np.argsort(-self._word_vectors @ self.embed([word])[0])[:NEAR_WORDS]
            near = [self._words[i] for i in nearest]
            akin = compress(near, self._likeness(word, near) > AKIN)
            fitting = [other for other in akin if other not in self.thesaurus.rivals_of(word)]
            words[place] = rng.choice(fitting or [word])
        return " ".join(words)

    def _loosely_like(self, name: str, kind: str, rng: Random) -> str:
        way = rng.random()
        if way < 0.3:
            return rng.choice(_VAGUE_BY_KIND[kind])
        if way < 0.45 and kind == "t":
            return rng.choice(self._clear[kind][0])
        nearest = self._near_names(name, kind, rng)
        akin = compress(nearest, self._likeness(name, nearest) > AKIN)
        # A name that shares a word and changes another is a sibling's.
        apart = [other for other in akin if not set(other.split()) & set(name.split())]
        return rng.choice(apart or [name])

    def _respelled(self, name: str, habits: Habits, rng: Random) -> str:
        if habits.language:
            words = self.thesaurus.translation(name, habits.language, rng)
            joint = rng.choice([" ", " ", ""])
            name = joint.join(word or _made_up_word(rng) for word in words)
        elif rng.random() < habits.shortened:
            name = habits.shorten(name, rng)
        if rng.random() < habits.cryptic:
            letters = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 7)))
            return rng.choice([letters, letters, rng.choice(GENERIC_NAMES), ""])
        return name


def rephrased(name: str, topic: str, rng: Random) -> str:
    """With a word more or less, or in another order."""
    words = name.split()
    extra = rng.choice([rng.choice(FILLERS), topic])
    choices = [[*words, extra], [extra, *words], [topic, *words]]
    if len(words) > 1:
        choices += [words[1:], words[:-1], words[::-1], [words[-1], "of", *words[:-1]]]
        choices += [[words[0], extra, *words[1:]]]
    return " ".join(rng.choice(choices))


def _made_up_word(rng: Random) -> str:
    """Stands for a foreign word that the name encoder has never met."""
    syllables = (
        rng.choice("bdfghklmnprstvz") + rng.choice("aeiou") + rng.choice(["", "", "n", "r", "s"])
        for _ in range(rng.randint(2, 4))
    )
    return "".join(syllables)
