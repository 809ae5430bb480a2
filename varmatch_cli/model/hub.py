"""Fetching a model folder from the Hugging Face Hub, or from its cache."""

from pathlib import Path

from huggingface_hub import constants, snapshot_download

from varmatch_cli.errors import VarmatchError, one_line
from varmatch_cli.model.config import CONFIG_FILE, Config

constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the calling program loaded it first


def download_model(repository: str, revision: str | None) -> Path:
    """The config comes first, so that another kind of model is refused before its weights come."""
    folder = _download(repository, revision, [CONFIG_FILE])
    try:
        config = Config.load(folder)
    except VarmatchError as error:
        cause = str(error).removeprefix(f"{folder}: ")
        raise VarmatchError(f"{repository}: is no varmatch model to use ({cause})") from error
    commit = folder.name  # the revision may move meanwhile
    return _download(repository, commit, config.files())


def _download(repository: str, revision: str | None, files: list[str]) -> Path:
    try:
        return Path(snapshot_download(repository, revision=revision, allow_patterns=files))
    except Exception as error:  # its HTTP and Xet clients have errors of their own, with no base
        raise VarmatchError(
            f"{repository}: is no folder, and the Hub did not give it ({one_line(error)})"
        ) from error
