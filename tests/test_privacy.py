"""A run writes nothing outside its outputs and index, and opens no connection."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tables import VARMATCH, lake, people, write

EVERY_VERB = """
import sys

def refuse_connections(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise SystemExit(f"{event}: {arguments}")

sys.addaudithook(refuse_connections)

import varmatch_cli as varmatch
from varmatch_cli.index import jobs

jobs.JOB_FILES = 2  # so that worker processes take part
varmatch.build_index("lake", index="out/index")
varmatch.align("a.csv", "b.csv", report="out/align.html")
varmatch.stack(["a.csv", "b.csv"], "out/all.parquet")
varmatch.union("a.csv", "lake", index="out/index")
varmatch.search("a.csv", "lake", index="out/index")
varmatch.label("a.csv")
"""
RUNS = {
    "api": [sys.executable, "-c", EVERY_VERB],
    "command": [*VARMATCH, "stack", "a.csv", "b.csv", "-o", "out/all.xlsx"],
}


def outside_the_outputs():
    return {path for path in Path().rglob("*") if path.parts[0] != "out"}


@pytest.mark.parametrize("run", RUNS)
def test_a_run_leaves_no_trace_and_opens_no_connection(run, tmp_path):
    write("a.csv", people(1))
    write("b.csv", people(2))
    lake("lake")
    os.mkdir("out")
    before = outside_the_outputs()
    # Nothing is inherited that could switch telemetry off, or send files elsewhere.
    environment = {name: os.environ.get(name, "") for name in ("PATH", "PYTHONPATH")}
    environment |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    # Python's audit hook does not see native code or other processes; strace does.
    calls = Path("out/calls")
    tracer = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", calls]
    can_trace = shutil.which("strace") and subprocess.run([*tracer, "true"]).returncode == 0

    subprocess.run([*tracer, *RUNS[run]] if can_trace else RUNS[run], env=environment, check=True)

    assert outside_the_outputs() == before
    assert not can_trace or "AF_INET" not in calls.read_text()
