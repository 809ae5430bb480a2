"""What release 0.1 stored: a model, an index and a mapping, with their tables and its answers."""

import tarfile
from pathlib import Path


def unpack(folder):
    with tarfile.open(Path(__file__).with_name("stored.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return Path(folder)
