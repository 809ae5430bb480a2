"""The tables of docs/paper.md and its Figures 2 to 4, from what `paper_training` left in WORK.

Measurements are kept in WORK/paper-measurements. Delete a file there to have it measured again.
"""

import argparse
import json
import tarfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from safetensors.torch import load

from benchmarks.paper_training import ARCHIVE, VARIANTS
from benchmarks.suites import print_table
from varmatch_cli.learning.evaluation.figures import draw_figure
from varmatch_cli.learning.evaluation.held_out import held_out_columns, held_out_tables
from varmatch_cli.learning.evaluation.tasks import RANKS, measure_tasks
from varmatch_cli.learning.networks.encoders import PaperBranch
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.loading import load_model
from varmatch_cli.model.torch_runtime import TorchBranch
from varmatch_cli.results import Measurement
from varmatch_cli.support.cores import usable_cores

SEED = 0
DEFAULT = "default"
PRESET = "`paper` preset"
PRESET_VARIANTS = ("bits", "text", "strings")
TYPES = [route.name.lower() for route in Route]


def stored(work, name):
    with tarfile.open(work / ARCHIVE) as archive:
        return archive.extractfile(f"encoders/{name}").read()


def variant_model(variant, work, device):
    """A model whose one encoder takes every column that it is given."""
    branch = PaperBranch(variant.config, variant.route)
    branch.load_state_dict(load(stored(work, f"{variant.name}.safetensors")))
    return replace(load_model(), config=variant.config, branches=[TorchBranch(branch, device)])


def measure_part(part, corpus, work, device):
    """One type's baselines and default encoder, or else its encoders of the preset."""
    route, is_preset = part
    path = work / "paper-measurements" / f"{route.name}-{'preset' if is_preset else DEFAULT}.json"
    if not path.exists():
        default = load_model()
        if is_preset:
            variants = [variant for variant in VARIANTS if variant.route == route]
            models = {variant.name: variant_model(variant, work, device) for variant in variants}
        else:
            models = {DEFAULT: default}
        columns = held_out_columns(held_out_tables(corpus, [default]), default, SEED)
        found = measure_tasks({route: columns[route]}, models, SEED, with_baselines=not is_preset)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([asdict(measurement) for measurement in found]))
    return [Measurement(**fields) for fields in json.loads(path.read_text())]


def measure_all(corpus, work, device):
    parts = [(route, is_preset) for is_preset in (False, True) for route in Route]
    measure = partial(measure_part, corpus=corpus, work=work, device=device)
    with ProcessPoolExecutor(min(len(parts), usable_cores()), get_context("spawn")) as workers:
        return [measurement for found in workers.map(measure, parts) for measurement in found]


def print_measurements(measurements, columns, subset="all"):
    """A row for each type and method. A column is a task, its settings and whether to bracket."""
    found = {(m.data, m.method, m.task, m.setting): m for m in measurements if m.subset == subset}

    def cell(data, method, task, settings, with_interval):
        parts = [found.get((data, method, task, setting)) for setting in settings]
        if not all(parts):
            return ""
        text = " / ".join(f"{part.value:.{3 if 'AUC' in task else 2}f}" for part in parts)
        return f"{text} [{parts[0].low:.2f}, {parts[0].high:.2f}]" if with_interval else text

    headers = [f"{task}, {' / '.join(settings)}" for task, settings, _ in columns]
    rows = sorted(dict.fromkeys(key[:2] for key in found), key=lambda row: TYPES.index(row[0]))
    print_table(
        ["data", "method", *headers],
        [[*row, *(cell(*row, *column) for column in columns)] for row in rows],
    )


def report_dev_losses(work):
    rows = []
    for variant in VARIANTS:
        history = json.loads(stored(work, f"{variant.name}.json"))
        steps = [check["step"] for check in history]
        losses = [check["dev_loss"] for check in history]
        least = min(losses)
        halfway = losses[len(losses) // 2]
        rows.append(
            [variant.name, steps[-1], halfway, losses[-1], least, steps[losses.index(least)]]
        )
    print_table(["encoder", "steps", "dev loss halfway", "at the end", "least", "at step"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    arguments = parser.parse_args()
    work = arguments.work
    measurements = measure_all(arguments.corpus, work, arguments.device)
    variants = {variant.name for variant in VARIANTS}
    ablations = [m for m in measurements if m.method in variants and m.data == "numbers"]
    compared = [m for m in measurements if m.method not in variants]
    compared += [replace(m, method=PRESET) for m in measurements if m.method in PRESET_VARIANTS]

    split_auc = ("Split AUC", ["n=1000"], False)
    diff_auc = ("Diff AUC", ["n=1000"], True)
    first, *later = ranks = [f"k={k}" for k in RANKS]
    diff_first = ("Diff-Retrieve", [first], True)
    recall = ("Diff-Retrieve", ["recall"], False)
    report_dev_losses(work)
    print_measurements(compared, [split_auc, diff_auc, ("Split-Retrieve", ranks, False)])
    print_measurements(compared, [diff_first, ("Diff-Retrieve", later, False), recall])
    print_measurements(ablations, [split_auc, diff_auc, diff_first, recall])
    of_numbers = [m for m in compared if m.data == "numbers"]
    print_measurements(of_numbers, [diff_auc, diff_first], subset="openml")
    with_g = [m for m in compared if m.task == "Mean g"]
    print_measurements(with_g, [("Mean g", ["balanced yes/no", "other columns"], False)])
    draw_figure(compared, ["numbers"], work / "figure-2.png")
    draw_figure(ablations, ["numbers"], work / "figure-3.png")
    draw_figure(compared, ["text", "strings"], work / "figure-4.png")


if __name__ == "__main__":
    main()
