"""What each part of the pair scorer adds: it is trained again without that part."""

import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from random import Random
from unittest import mock

import torch

from benchmarks.suites import Suites, mean_of_seven, parser, print_table
from varmatch_cli.learning.corpus.tables import label_columns, read_corpus
from varmatch_cli.learning.networks.bundle import Networks
from varmatch_cli.learning.networks.export import export_scorer
from varmatch_cli.learning.networks.scorer import PairScorer
from varmatch_cli.learning.synthesis.table_pairs import TablePairs
from varmatch_cli.learning.training.loop import fit
from varmatch_cli.learning.training.scorer_task import ScorerTask, example, profiled
from varmatch_cli.matching import alignment
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.model.features import NAME_TRAITS, PAIR_EVIDENCE, TRAITS
from varmatch_cli.model.loading import load_model
from varmatch_cli.model.model import Model
from varmatch_cli.profiling.profile import profile_tables
from varmatch_cli.tables.reading import read
from varmatch_cli.verbs.train import HELD_OUT_FAMILIES, SCORER_RATE

PAIRS, STEPS = 6_000, 1_000
PARTS = {
    "nothing": "",
    "embedding": "distance embedding commonness implied_names name_fits_most name_fits_least",
    "rivals": "",
    "dependencies": "",
    "value overlap": "jaccard containment frequency_cosine shared_mass shared_values covered "
    "hellinger close_shares",
    "text sketches": "tokens trigrams letters shapes words",
    "number sketches": "quantiles quantiles_by_spread medians spreads number_shape ranges",
}


class Without(PairScorer):
    def __init__(self, part):
        super().__init__()
        self.part = part
        self.evidence = torch.tensor([name not in PARTS[part].split() for name in PAIR_EVIDENCE])
        self.traits = torch.ones(TRAITS)
        if part == "embedding":
            self.traits[[NAME_TRAITS.index("name_fits_values"), -1]] = 0
        if part == "rivals":
            self.rounds, self.verdicts = self.rounds[:0], self.verdicts[:1]

    def forward(self, pairs, left, right, left_links, right_links, real):
        kept = float(self.part != "dependencies")
        seen = pairs * self.evidence, left * self.traits, right * self.traits
        return super().forward(*seen, kept * left_links, kept * right_links, real)


def scores(suites, profiles, model):
    def results(mode):
        for case, (left, right) in profiles[mode].items():
            [found] = Matcher(model).compare(left, [right])
            result = {
                "matches": [found.pair(*pair) for pair in found.matched],
                "candidates": found.candidates(),
            }
            yield case.parent.name, case.name, result

    blind, named = (suites.score(mode, "ablation", results(mode)) for mode in profiles)
    return mean_of_seven(blind), mean_of_seven(named), blind["pums_nist"][0]


def rows(suites, model):
    def sides(case):
        return profile_tables([read(case / name).sample() for name in ("a.csv", "b.csv")], model)

    profiles = {
        mode: {case: sides(case) for case in suites.cases(mode) if case.parent.name != "gdc"}
        for mode in ("blind", "named")
    }
    no_two_opt = mock.patch.object(alignment, "two_opt", lambda logits, *links: range(len(logits)))
    yield "shipped scorer", *scores(suites, profiles, model)
    with no_two_opt:
        yield "shipped scorer without two-opt", *scores(suites, profiles, model)

    tables, rng = read_corpus(suites.corpus, {"train"}), Random(0)
    label_columns(tables, model.words)
    source = TablePairs([t for t in tables if not t.family_code % HELD_OUT_FAMILIES], tables)
    examples = [
        example(*pair, model) for pair in profiled((source.draw(rng) for _ in range(PAIRS)), model)
    ]
    for part in PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(model.folder, Path(scratch, "model"))
            torch.manual_seed(0)
            networks = Networks(model.config)
            networks.scorer = Without(part)
            fit(
                "scorer",
                networks.scorer,
                ScorerTask(examples, networks.scorer).loss,
                STEPS,
                SCORER_RATE,
                0,
                folder,
            )
            export_scorer(networks, folder)
            with no_two_opt if part == "dependencies" else nullcontext():
                yield (
                    f"short run, without {part}" if part != "nothing" else "short run",
                    *scores(suites, profiles, Model.open(folder, model.config)),
                )


if __name__ == "__main__":
    arguments = parser(__doc__).parse_args()
    headers = ["scorer", "blind F1 / R@GT", "named F1 / R@GT", "blind F1, pums_nist"]
    print_table(
        headers, rows(Suites(arguments.shared, arguments.work), load_model(arguments.model))
    )
