"""Train the `paper` preset's three encoders, and Figure 3's variants of that for numbers.

The encoders train side by side, one process each. WORK/encoders.tar gets each one's losses on the
dev split, and its weights where that loss was least. `benchmarks.paper_tables` evaluates them.
"""

import argparse
import gc
import json
import math
import multiprocessing
import os
import pickle
import shutil
import tarfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random
from typing import get_args

import torch
from safetensors.torch import save_file

from varmatch_cli.learning.corpus.tables import label_columns, read_corpus
from varmatch_cli.learning.networks.encoders import PaperBranch
from varmatch_cli.learning.training import loop
from varmatch_cli.learning.training.triplet_task import (
    RATE,
    VALUES_PER_COLUMN,
    SplitColumns,
    TripletTask,
    split_columns,
)
from varmatch_cli.model.config import Config
from varmatch_cli.model.inputs import Route
from varmatch_cli.model.loading import bundled_folder
from varmatch_cli.model.words import WordTable
from varmatch_cli.options import NumberInput

ARCHIVE = "encoders.tar"
SEED = 0
DEV_BATCHES = 20
DEV_CHECKS = 10  # in a run, whether its steps or its time end it
CLOSING_SECONDS = 10  # for the last dev loss and the archive


@dataclass(frozen=True)
class Variant:
    route: Route
    number_input: NumberInput = "bits"
    commonness: bool = True

    @property
    def name(self):
        if self.route != Route.NUMBERS:
            return self.route.name.lower()
        return self.number_input + ("" if self.commonness else "-no-g")

    @property
    def config(self):
        return Config(
            preset="paper",
            number_input=self.number_input,
            commonness=self.commonness,
            values_per_column=VALUES_PER_COLUMN,
        )


VARIANTS = [
    *(Variant(Route.NUMBERS, *each) for each in product(get_args(NumberInput), (True, False))),
    Variant(Route.TEXT),
    Variant(Route.STRINGS),  # last, so that the slowest gets the time that the others leave
]


class DevLoss:
    """Measures the loss on fixed batches of the dev split, and keeps the best weights."""

    def __init__(self, columns, branch, stem, steps, seconds):
        self.task = TripletTask(columns, branch)
        self.branch = branch
        self.stem = stem
        self.steps = steps
        self.seconds = seconds
        self.start = time.monotonic()
        self.step = 0
        self.least = math.inf
        self.history = []

    def after_step(self, step):
        self.step = step
        progress = max(step / self.steps, (time.monotonic() - self.start) / self.seconds)
        if len(self.history) <= progress * DEV_CHECKS < DEV_CHECKS:
            self.measure()

    def measure(self):
        with torch.no_grad():
            losses = [self.task.loss(Random(seed)) for seed in range(DEV_BATCHES)]
        loss = torch.stack(losses).mean().item()
        if loss < self.least:
            self.least = loss
            weights = {name: part.cpu().clone() for name, part in self.branch.state_dict().items()}
            save_file(weights, self.stem.with_suffix(".safetensors"))
        seconds = round(time.monotonic() - self.start)
        self.history.append({"step": self.step, "seconds": seconds, "dev_loss": round(loss, 4)})
        self.stem.with_suffix(".json").write_text(json.dumps(self.history))


def open_device(device):
    torch.optim.AdamW([torch.zeros(1, device=device)])  # the first optimizer imports for seconds


def prepare(tables, folder, values, seed):
    folder.mkdir(parents=True)
    words = WordTable.load(bundled_folder())
    for route, columns in split_columns(tables, words, values, seed).items():
        (folder / route.name).write_bytes(pickle.dumps(columns))


def prepared(folder, route):
    paths = sorted(folder.glob(f"*/{route.name}"))
    return SplitColumns.join([pickle.loads(path.read_bytes()) for path in paths])


def train(variant, folder, device, steps, deadline):
    torch.manual_seed(SEED)
    torch.backends.cuda.matmul.allow_tf32 = True
    branch = PaperBranch(variant.config, variant.route).to(device)
    task = TripletTask(prepared(folder / "train", variant.route), branch)
    dev_columns = prepared(folder / "dev", variant.route)
    seconds = max(1, deadline - time.time())
    dev = DevLoss(dev_columns, branch, folder / "encoders" / variant.name, steps, seconds)
    loop.CHECKPOINT_STEPS = steps  # these runs are too short to be worth resuming
    loop.fit(
        variant.name,
        branch,
        task.loss,
        steps,
        RATE,
        SEED,
        folder,
        seconds=seconds,
        after_step=dev.after_step,
    )
    dev.measure()
    losses = " ".join(f"{check['dev_loss']:.3f}" for check in dev.history)
    print(f"{variant.name}: {dev.step} steps; dev loss {losses}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder whose manifest has train and dev")
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--seconds", type=float, default=math.inf, help="for the whole script")
    parser.add_argument("--steps", type=int, default=15_000, help="at most, for each encoder")
    parser.add_argument("--values", type=int, default=VALUES_PER_COLUMN, help="a column, at most")
    parser.add_argument("--processes", type=int, default=len(VARIANTS))
    arguments = parser.parse_args()
    start = time.time()
    folder = arguments.work / "paper-training"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "encoders").mkdir(parents=True)

    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    gc.disable()  # the corpus is millions of rows, which every collection would walk
    processes = arguments.processes
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as workers:
        jobs = [workers.submit(open_device, arguments.device) for _ in range(processes)]
        tables = read_corpus(arguments.corpus, {"train", "dev"})
        label_columns(tables, WordTable.load(bundled_folder()))
        print(f"read {len(tables)} tables by {time.time() - start:.0f} s", flush=True)
        for split, shard in product(("train", "dev"), range(processes)):
            if some := [table for table in tables if table.split == split][shard::processes]:
                own = folder / split / str(shard)
                jobs.append(workers.submit(prepare, some, own, arguments.values, shard))
        for job in jobs:
            job.result()
        print(f"prepared their columns by {time.time() - start:.0f} s", flush=True)

        # With fewer processes than encoders, they train in rounds that share the time.
        rounds = math.ceil(len(VARIANTS) / processes)
        now = time.time()
        each = (start + arguments.seconds - CLOSING_SECONDS - now) / rounds
        settings = (folder, arguments.device, arguments.steps)
        jobs = [
            workers.submit(train, variant, *settings, now + each * (1 + i // processes))
            for i, variant in enumerate(VARIANTS)
        ]
    with tarfile.open(arguments.work / ARCHIVE, "w") as archive:
        archive.add(folder / "encoders", "encoders")
    for job in jobs:
        job.result()  # only now, so that one failure does not lose the other encoders


if __name__ == "__main__":
    main()
