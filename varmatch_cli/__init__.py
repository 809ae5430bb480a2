"""Recognise variables from their data. docs/api.md describes the verbs and their results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.options import ReadOptions
from varmatch_cli.results import (
    Alignment,
    ColumnHits,
    Conversion,
    Evaluation,
    Hit,
    IndexInfo,
    Label,
    Labels,
    Match,
    Measurement,
    Pair,
    Ranking,
    SearchResult,
    Skipped,
    Stacked,
    StackedSource,
    UnionTable,
)

if TYPE_CHECKING:
    from varmatch_cli.learning.corpus.openml import download_openml
    from varmatch_cli.verbs.align import align
    from varmatch_cli.verbs.evaluate import evaluate
    from varmatch_cli.verbs.label import label
    from varmatch_cli.verbs.plot import plot
    from varmatch_cli.verbs.repository import build_index, index_info, search, union
    from varmatch_cli.verbs.stack import stack
    from varmatch_cli.verbs.train import train

# A verb is imported when it is first used, so that each command loads only what it needs.
_VERBS = {
    "align": "verbs.align",
    "stack": "verbs.stack",
    "label": "verbs.label",
    **dict.fromkeys(["union", "search", "build_index", "index_info"], "verbs.repository"),
    "train": "verbs.train",
    "download_openml": "learning.corpus.openml",
    "evaluate": "verbs.evaluate",
    "plot": "verbs.plot",
}

__all__ = [
    "Alignment",
    "ColumnHits",
    "Conversion",
    "Evaluation",
    "Hit",
    "IndexInfo",
    "Label",
    "Labels",
    "Match",
    "Measurement",
    "Pair",
    "Ranking",
    "ReadOptions",
    "SearchResult",
    "Skipped",
    "Stacked",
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
    if name not in _VERBS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "train":
        require_extra("train", "torch", "onnx", "faker")
    return getattr(import_module(f"{__name__}.{_VERBS[name]}"), name)
