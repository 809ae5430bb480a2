"""Recognise variables from their data. docs/api.md describes the verbs and their results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.options import ReadOptions
from varmatch_cli.results import (
    Alignment,
    ColumnHits,
    Compound,
    Concern,
    Conversion,
    Evaluation,
    Hit,
    IndexInfo,
    Label,
    Labels,
    Match,
    Measurement,
    NeedsReviewError,
    Pair,
    PlacedColumn,
    Ranking,
    SearchResult,
    Skipped,
    Stacked,
    StackedColumn,
    StackedLayout,
    StackedSource,
    UnionTable,
)
from varmatch_cli.support.forks import refuse_if_forked

if TYPE_CHECKING:
    from varmatch_cli.stacking.mapping import Mapping
    from varmatch_cli.verbs.align import align
    from varmatch_cli.verbs.download_openml import download_openml
    from varmatch_cli.verbs.evaluate import evaluate
    from varmatch_cli.verbs.indexing import build_index, index_info
    from varmatch_cli.verbs.label import label
    from varmatch_cli.verbs.plot import plot
    from varmatch_cli.verbs.search import search
    from varmatch_cli.verbs.stack import stack
    from varmatch_cli.verbs.train import train
    from varmatch_cli.verbs.union import union

# These are imported when they are first used, so that each command loads only what it needs.
_MODULES = {
    "Mapping": "stacking.mapping",
    "align": "verbs.align",
    "stack": "verbs.stack",
    "label": "verbs.label",
    "union": "verbs.union",
    "search": "verbs.search",
    "build_index": "verbs.indexing",
    "index_info": "verbs.indexing",
    "train": "verbs.train",
    "download_openml": "verbs.download_openml",
    "evaluate": "verbs.evaluate",
    "plot": "verbs.plot",
}

__all__ = [
    "Alignment",
    "ColumnHits",
    "Compound",
    "Concern",
    "Conversion",
    "Evaluation",
    "Hit",
    "IndexInfo",
    "Label",
    "Labels",
    "Mapping",
    "Match",
    "Measurement",
    "NeedsReviewError",
    "Pair",
    "PlacedColumn",
    "Ranking",
    "ReadOptions",
    "SearchResult",
    "Skipped",
    "Stacked",
    "StackedColumn",
    "StackedLayout",
    "StackedSource",
    "UnionTable",
    "VarmatchError",
    "align",
    "build_index",
    "download_openml",
    "evaluate",
    "index_info",
    "label",
    "plot",
    "search",
    "stack",
    "train",
    "union",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    refuse_if_forked()
    if name == "train":
        require_extra("train", "torch", "onnx", "faker")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
