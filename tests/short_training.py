"""Training with small batches, which suit the tests' few tables. Run it as the command line."""

import sys
from itertools import islice

import pytest

from varmatch_cli.cli.main import run as run_command
from varmatch_cli.learning.synthesis import publishers, versions
from varmatch_cli.learning.training import (
    column_pool,
    encoder_task,
    loop,
    name_task,
    prototypes,
    run,
    scorer_task,
    triplet_task,
)
from varmatch_cli.model.inputs import Route


def few_generated_tables(tables, rng):
    return islice(versions.generated_tables(tables, rng), 4)


def shorten(monkeypatch):
    monkeypatch.setattr(column_pool, "generated_tables", few_generated_tables)
    monkeypatch.setattr(prototypes, "generated_tables", few_generated_tables)
    monkeypatch.setattr(encoder_task, "PAIRS", 32)
    monkeypatch.setattr(triplet_task, "TRIPLETS", dict.fromkeys(Route, 2))
    monkeypatch.setattr(scorer_task, "PAIRS_A_BATCH", 600)
    monkeypatch.setattr(name_task, "BUCKETS", 1_000)
    monkeypatch.setattr(run, "REFERENCE_PAIRS_A_TABLE", 1)
    monkeypatch.setattr(loop, "CHECKPOINT_STEPS", 10)
    monkeypatch.setattr(publishers, "LOCALES", ("en_US",))


if __name__ == "__main__":
    shorten(pytest.MonkeyPatch())
    run_command(sys.argv[1:])
