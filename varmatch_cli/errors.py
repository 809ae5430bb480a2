"""The one exception that the library raises for input it cannot use."""

import difflib
import importlib.util
from collections.abc import Sequence

QUOTED_CHARACTERS = 200  # a server's error may be a whole web page


class VarmatchError(Exception):
    """Bad input. The message is one line that names the cause."""


def one_line(error: BaseException) -> str:
    """Another library's message, fit to quote in ours."""
    return " ".join(str(error).split())[:QUOTED_CHARACTERS] or type(error).__name__


def require_extra(extra: str, *modules: str) -> None:
    """Say which extra to install when one of its modules is missing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise VarmatchError(
                f"this needs {module}: run `pip install '.[{extra}]'` in a clone of varmatch"
            )


def unknown_column(table: str, name: str, names: Sequence[str]) -> VarmatchError:
    folded = {known.casefold(): known for known in names}
    [nearest] = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0)
    return VarmatchError(f'{table} has no column "{name}"; the nearest is "{folded[nearest]}"')
