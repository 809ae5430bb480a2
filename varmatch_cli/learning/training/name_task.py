"""Batches and losses for the name encoder."""

from collections import Counter
from itertools import accumulate, chain
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from varmatch_cli.learning.corpus.names import ENGLISH, NamePair
from varmatch_cli.learning.networks.name_network import NameNetwork
from varmatch_cli.learning.synthesis.abbreviating import LEGIBLE
from varmatch_cli.learning.synthesis.thesaurus import SEEDED_CONTRASTS, Thesaurus, favourite
from varmatch_cli.model.name_table import MIN_PART_LETTERS, NameTable, Splitter
from varmatch_cli.model.words import WORD_WIDTH, WordTable
from varmatch_cli.support.arrays import Array

BUCKETS = 112_000  # as many as keep the model folder under 30 MB
MIN_KNOWN_USES = 2
# Pairs in a batch, each a negative for the others.
LISTED_PAIRS = 600
SEEDED_PAIRS = 40
HEADER_PAIRS = 200
SIBLING_PAIRS = 80
ANCHORS = 250
NAMES_A_HEADER = 10
ENGLISH_WEIGHT = 2.0  # of a listed pair; translations far outnumber abbreviations and synonyms
SHARPNESS = 12.0
CONTRASTS = 48  # of each kind, in a batch
# The cosines under which a contrast costs nothing: seeded words are opposites, found ones unlike.
SEEDED_MARGIN = -0.3
FOUND_MARGIN = 0.0

type Sayings = tuple[str, str]  # of one meaning


def blank_table(words: WordTable, thesaurus: Thesaurus) -> NameTable:
    """Where training starts: each word is its pieces, with a length of about one."""
    plain = (pair.meaning if pair.language == ENGLISH else pair.name for pair in thesaurus.pairs)
    meanings = dict.fromkeys(pair.meaning for pair in thesaurus.pairs)
    uses = Counter(chain.from_iterable(map(str.split, [*dict.fromkeys(plain), *meanings])))
    for name in dict.fromkeys(chain.from_iterable(thesaurus.headers)):
        uses.update(word for word in name.split() if words.tokenizer.token_to_id(word))
    known = [w for w, count in uses.most_common() if count >= MIN_KNOWN_USES and w.isalpha()]
    lengths = np.linalg.norm(words.vectors.astype(np.float32), axis=1)
    weights = words.rarity / words.rarity.max() / np.maximum(lengths, 1)
    grams = np.zeros((BUCKETS, WORD_WIDTH), np.int8)
    return NameTable(words, Splitter(known, words), weights, grams, np.zeros(BUCKETS, np.float32))


class NameTask:
    def __init__(
        self, thesaurus: Thesaurus, network: NameNetwork, is_continued: bool = False
    ) -> None:
        self.thesaurus = thesaurus
        self.network = network
        self.seeded = list(thesaurus.seeded_pairs())
        self.listed = [pair for pair in thesaurus.pairs if not pair.is_held_out] or self.seeded
        self.weights = list(accumulate(map(_weight, self.listed)))
        self.names = list(chain.from_iterable(thesaurus.headers)) or ["date"]
        tokens = sorted(network.start.words.tokenizer.get_vocab())
        whole = [token for token in tokens if token.isalpha() and len(token) >= MIN_PART_LETTERS]
        # A trained table knows other words too, which a user's few pairs must not wipe out.
        self.anchors = [*whole, *(network.start.split.known if is_continued else ())] or ["date"]

    def loss(self, rng: Random) -> Tensor:
        listed = rng.choices(self.listed, cum_weights=self.weights, k=LISTED_PAIRS)
        listed += rng.choices(self.seeded, k=SEEDED_PAIRS)
        pairs = [(_roughened(pair.name, 0.1, rng), pair.meaning) for pair in listed]
        pairs += self._headers(rng) + self._siblings(rng)
        # Known words keep their place, so that what no header says is not forgotten.
        anchors = rng.choices(self.anchors, k=ANCHORS)
        sayings = [*(first for first, _ in pairs), *(_roughened(a, 0.3, rng) for a in anchors)]
        meanings = [second for _, second in pairs]
        contrasts, margins = self._contrasts(rng)

        groups = sayings, meanings, *zip(*contrasts, strict=True)
        vectors = self.network([*chain(*groups)])
        said, meant, first, second = vectors.split([*map(len, groups)])
        meant = torch.cat([meant, self._tensor(self.network.start(anchors).meanings)])
        is_unsure = self._tensor(_may_match(sayings, meanings + anchors))
        logits = (SHARPNESS * said @ meant.T).masked_fill(is_unsure, -torch.inf)
        ranking = -(logits.log_softmax(0).diagonal() + logits.log_softmax(1).diagonal()).mean() / 2
        return ranking + functional.relu((first * second).sum(1) - self._tensor(margins)).mean()

    def _headers(self, rng: Random) -> list[Sayings]:
        """Names of real headers, each the others' hard negative, and other ways to write them."""
        names: list[str] = []
        while self.thesaurus.headers and len(names) < HEADER_PAIRS:
            header = rng.choice(self.thesaurus.headers)
            start = rng.randrange(max(1, len(header) - NAMES_A_HEADER))
            names += header[start : start + NAMES_A_HEADER]
        return [(self._restated(name, rng), name) for name in names]

    def _siblings(self, rng: Random) -> list[Sayings]:
        pairs = []
        for _ in range(SIBLING_PAIRS // 2):
            stem = " ".join(rng.choice(self.names).split()[-2:])
            for side in rng.sample(self.thesaurus.contrast(rng).sides, 2):
                first, second = (f"{favourite(side, rng)} {stem}" for _ in "ab")
                pairs.append((self._restated(first, rng), second))
        return pairs

    def _restated(self, name: str, rng: Random) -> str:
        if self.thesaurus.languages and rng.random() < 0.25:
            words = self.thesaurus.translation(name, rng.choice(self.thesaurus.languages), rng)
            if all(words):  # many languages write a compound as one word
                return rng.choice([" ", " ", ""]).join(filter(None, words))
        synonym = self.thesaurus.synonym(name, rng) if rng.random() < 0.4 else name
        return _roughened(synonym, 1 if synonym == name else 0.2, rng)

    def _contrasts(self, rng: Random) -> tuple[list[Sayings], Array]:
        """Words that must lie apart, and the cosine that each two must stay under."""
        seeded = []
        margins = []
        for contrast in rng.choices(SEEDED_CONTRASTS, k=CONTRASTS):
            first, second = (favourite(side, rng) for side in rng.sample(contrast.sides, 2))
            seeded.append((first, second))
            # Many words cannot all be each other's opposites.
            margins.append(SEEDED_MARGIN / (len(contrast.sides) - 1))
        found = self.thesaurus.found_contrasts
        drawn = rng.sample(found, min(len(found), CONTRASTS))
        return seeded + drawn, np.array(margins + [FOUND_MARGIN] * len(drawn), np.float32)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.network.grams.device)


def _weight(pair: NamePair) -> float:
    """Short meanings come more often, because they are the ones that head columns."""
    language = ENGLISH_WEIGHT if pair.language == ENGLISH else 1.0
    return language / len(pair.meaning.split()) ** 0.7


def _roughened(name: str, share: float, rng: Random) -> str:
    return rng.choice(LEGIBLE)(name, rng) if rng.random() < share else name


def _may_match(sayings: list[str], meanings: list[str]) -> Array:
    """Sayings x meanings: where two different pairs share a text, and so are no negatives."""
    first, second = np.unique([sayings, meanings], return_inverse=True)[1].reshape(2, -1)
    shared = (first[:, None] == first) | (second[:, None] == second) | (first[:, None] == second)
    np.fill_diagonal(shared, False)
    return np.asarray(shared)
