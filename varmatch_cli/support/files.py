"""Writing files so that a failure leaves what was there before."""

import atexit
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from varmatch_cli.errors import VarmatchError
from varmatch_cli.options import PathName

TEMPORARY_PREFIX = ".varmatch-"
_PAGE_SUFFIXES = (".html", ".htm", ".png")


@contextmanager
def atomic_write(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a hidden path beside the target, which replaces it if all goes well."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise VarmatchError(f"{path}: is not a regular file, so it cannot be replaced")
    temporary = target.with_name(f"{TEMPORARY_PREFIX}{os.urandom(6).hex()}{target.suffix}")
    try:
        temporary.touch(target.stat().st_mode & 0o777 if target.exists() else mode)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise VarmatchError(f"cannot write {path}: {error.strerror or error}") from error
    except KeyboardInterrupt, SystemExit:
        atexit.register(temporary.unlink, missing_ok=True)  # a writing thread may make it again
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def same_file(first: PathName, second: PathName) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def protect_inputs(output: Path, inputs: Iterable[PathName]) -> None:
    """Refuse an output that is an input, under any name, or the file behind standard input."""
    if _feeds_standard_input(output) or any(same_file(output, path) for path in inputs):
        raise VarmatchError(f"{output}: is one of the inputs; write to another file")


def check_output(output: Path, inputs: Iterable[PathName], force: bool) -> None:
    protect_inputs(output, inputs)
    if output.exists() and not force:
        raise VarmatchError(f"{output}: exists; pass --force to replace it")
    if not output.parent.is_dir():
        raise VarmatchError(f"cannot write {output}: there is no folder {output.parent}")


def check_page(output: Path, inputs: Iterable[PathName], force: bool) -> None:
    """A page or picture can be made again, so it may replace another, but not other files."""
    is_page = os.path.realpath(output).lower().endswith(_PAGE_SUFFIXES)
    check_output(output, inputs, force or is_page)


def _feeds_standard_input(path: Path) -> bool:
    try:
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(0))
    except OSError:  # it is closed
        return False
