"""The one exception that the library raises for input it cannot use."""

import importlib.util


class VarmatchError(Exception):
    """Bad input. The message is one line that names the cause."""


def require_extra(extra: str, *modules: str) -> None:
    """Say which extra to install when one of its modules is missing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise VarmatchError(
                f"this needs {module}: run `pip install '.[{extra}]'` in a clone of varmatch"
            )
