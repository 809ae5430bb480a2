import json
import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from tests.release_0_1 import unpack
from tests.tables import EXAMPLES, ROOT
from varmatch_cli.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Tests run side by side, where threads that spin make torch, BLAS and t-SNE crawl. Subprocesses
# inherit this. OMP_NUM_THREADS is left alone, since an index build counts its workers by it.
os.environ["OMP_WAIT_POLICY"] = "passive"
os.environ.update(MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
# Optimising pynndescent takes far longer than it saves on the tests' few vectors. The slower code
# gets a cache of its own, where benchmarks do not find it.
os.environ.update(NUMBA_OPT="0", NUMBA_CACHE_DIR=str(ROOT / ".pytest_cache" / "numba"))


def pytest_collection_modifyitems(items):
    """numba compiles pynndescent for minutes, so that test gets a head start."""
    items.sort(key=lambda item: "approximate_neighbours" not in item.name)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def pairs(self):
        return {match["left"]: match["right"] for match in self.json["matches"]}

    def refused(self, *words):
        """Whether it ended with exit 1 and one line that has the words."""
        errors = [line for line in self.err.splitlines() if line.startswith("error: ")]
        assert (self.code, self.out, len(errors)) == (1, "", 1), self
        assert self.err.splitlines()[-1] == errors[0]
        return all(word in errors[0] for word in words)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in an empty folder, with a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture
def cli(capsys):
    def invoke(*arguments):
        with pytest.raises(SystemExit) as ended:
            run(list(map(str, arguments)))
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return invoke


@pytest.fixture
def examples(tmp_path):
    outputs = shutil.ignore_patterns("all.*", "*.html", "*.json")  # of the demo and the walkthrough
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True, ignore=outputs)


@pytest.fixture(scope="session")
def release_0_1(tmp_path_factory):
    """A folder with what that release stored. Copy it before changing anything."""
    return unpack(tmp_path_factory.mktemp("release"))
