"""Finding a model, in the package, in a folder or on the Hub, and choosing where it runs."""

import importlib.util
import re
import threading
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.model.config import CONFIG_FILE, Config
from varmatch_cli.model.model import Model
from varmatch_cli.options import Device, PathName
from varmatch_cli.support.forks import refuse_if_forked

type ModelName = PathName | None

GPU_JOB_BYTES = 500_000_000  # of tables; under this, starting torch costs more than a GPU saves
# While `train` replaces a model's files, the whole new model stands in this subfolder.
INCOMING_FOLDER = ".incoming"
MODELS_KEPT = 4  # loaded at once; `evaluate` compares about so many

_HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>.+))?")
_loading = threading.Lock()  # so that threads that ask together share one model


def bundled_folder() -> Path:
    package = Path(__file__).parent.parent
    in_wheel = package / "pretrained"
    return in_wheel if in_wheel.is_dir() else package.parent / "pretrained"


def load_model(name: ModelName = None, device: Device = "auto", job_bytes: int = 0) -> Model:
    refuse_if_forked()
    folder = model_folder(name)
    config = folder / CONFIG_FILE
    stamp = config.stat().st_mtime_ns if config.is_file() else 0
    torch_device = "cuda" if uses_cuda(device, job_bytes) else None
    with _loading:
        return _load(folder.resolve(), stamp, torch_device)


def load_ahead(name: ModelName, device: Device) -> None:
    """Start on the bundled model, whose loading needs another core but hardly the interpreter."""

    def load() -> None:
        with suppress(VarmatchError):  # the verb meets it again, and reports it
            model = load_model(None, "cpu")
            _ = model.names, model.scorer

    if name is None and device != "cuda":
        threading.Thread(target=load, daemon=True).start()


@lru_cache(maxsize=MODELS_KEPT)
def _load(folder: Path, stamp: int, torch_device: str | None) -> Model:
    """`stamp` only keys the cache, so that a model that was trained again is loaded again."""
    config = Config.load(folder)
    for name in config.files():
        try:
            is_intact = zlib.crc32((folder / name).read_bytes()) == config.checksums.get(name)
        except OSError as error:
            raise VarmatchError(
                f"{folder}: cannot read the model's {name}: {error.strerror}"
            ) from error
        if not is_intact:
            raise VarmatchError(f"{folder}: the model's {name} is damaged")
    return Model.open(folder, config, torch_device)


def uses_cuda(device: Device, job_bytes: int) -> bool:
    if device not in ("auto", "cpu", "cuda"):
        raise VarmatchError(f"device is auto, cpu or cuda, not {device}")
    if device == "cpu" or (device == "auto" and job_bytes < GPU_JOB_BYTES):
        return False
    if device == "cuda":
        require_extra("cuda", "torch")
    elif importlib.util.find_spec("torch") is None:
        return False
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise VarmatchError(
            "CUDA is not available: install an NVIDIA driver and a CUDA build of torch "
            "(see pytorch.org), or use --device cpu"
        )
    return torch.cuda.is_available()


def model_files(name: ModelName) -> list[Path]:
    """What a verb reads of a model, and so must not write over."""
    folder = model_folder(name)
    return [folder / file for file in (CONFIG_FILE, *Config.load(folder).files())]


def model_folder(name: ModelName) -> Path:
    if name is None:
        return bundled_folder()
    hub_id = _HUB_ID.fullmatch(name) if isinstance(name, str) else None
    # A mistyped path is not sent to the Hub.
    if hub_id and not Path(hub_id["repository"]).parent.exists():
        from varmatch_cli.model.hub import download_model

        return download_model(hub_id["repository"], hub_id["revision"])
    if not Path(name).is_dir():
        raise VarmatchError(f"{name}: there is no such model folder")
    incoming = Path(name, INCOMING_FOLDER)
    return incoming if incoming.is_dir() else Path(name)
