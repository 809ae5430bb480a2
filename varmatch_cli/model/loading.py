"""Finding a model, in the package, in a folder or on the Hub, and choosing where it runs."""

import importlib.util
import re
import zlib
from functools import lru_cache
from pathlib import Path

from varmatch_cli.errors import VarmatchError, require_extra
from varmatch_cli.model.config import CONFIG_FILE, Config
from varmatch_cli.model.model import Model
from varmatch_cli.options import Device, PathName

ModelName = PathName | None

GPU_JOB_BYTES = 500_000_000  # of tables; under this, starting torch costs more than a GPU saves
_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?")


def bundled_folder() -> Path:
    package = Path(__file__).parent.parent
    in_wheel = package / "pretrained"
    return in_wheel if in_wheel.is_dir() else package.parent / "pretrained"


def load_model(name: ModelName = None, device: Device = "auto", job_bytes: int = 0) -> Model:
    folder = model_folder(name)
    config = folder / CONFIG_FILE
    stamp = config.stat().st_mtime_ns if config.is_file() else 0
    return _load(folder.resolve(), stamp, "cuda" if uses_cuda(device, job_bytes) else None)


@lru_cache(maxsize=4)
def _load(folder: Path, stamp: int, torch_device: str | None) -> Model:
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
    if hub_id is None or Path(hub_id[1]).parent.exists():
        if not Path(name).is_dir():
            raise VarmatchError(f"{name}: there is no such model folder")
        return Path(name)
    from huggingface_hub import snapshot_download

    patterns = ["*.json", "*.txt", "*.onnx", "*.safetensors"]
    try:
        return Path(snapshot_download(hub_id[1], revision=hub_id[2], allow_patterns=patterns))
    except (OSError, ValueError) as error:
        cause = " ".join(str(error).split())[:200]
        raise VarmatchError(
            f"{name}: is no folder, and the Hub did not give it ({cause})"
        ) from error
