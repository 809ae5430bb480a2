from varmatch_cli.verbs.indexing import build_index, index_info
from varmatch_cli.verbs.search import search
from varmatch_cli.verbs.union import union

__all__ = ["build_index", "index_info", "search", "union"]
