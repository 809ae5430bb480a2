"""Writing files so that a failure leaves what was there before."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from varmatch_cli.errors import VarmatchError


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside the target, which replaces it if all goes well."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise VarmatchError(f"{path}: is not a regular file, so it cannot be replaced")
    temporary = target.with_name(f".varmatch-{os.urandom(6).hex()}{target.suffix}")
    try:
        temporary.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise VarmatchError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        temporary.unlink(missing_ok=True)


def same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


def check_output(output: Path, inputs: Iterable[str | os.PathLike[str]], force: bool) -> None:
    if any(same_file(output, path) for path in inputs):
        raise VarmatchError(f"{output}: is one of the inputs; write to another file")
    if output.exists() and not force:
        raise VarmatchError(f"{output}: exists; pass --force to replace it")
