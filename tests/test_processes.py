"""Signals, forks, and standard streams that are full or closed."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tables import VARMATCH, lake, people, write
from tests.waiting import PATIENCE, running, wait_until

ALIGN = [*VARMATCH, "align", "a.csv", "a.csv"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    os.mkdir("temporary")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    return write("a.csv", people()).read_bytes()


def files():
    return {str(path) for path in Path().rglob("*")} - {"temporary"}


@pytest.mark.parametrize(
    ("number", "output", "rows"),
    [(signal.SIGTERM, "out.xlsx", 60_000), (signal.SIGHUP, "out.parquet", 600_000)],
)
def test_a_stack_that_is_ended_while_it_writes_leaves_nothing(table, number, output, rows):
    header, _, body = table.partition(b"\n")
    command = [*VARMATCH, "stack", "-", "a.csv", "-o", output]
    with running(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as stack:
        stack.stdin.write(header + b"\n" + body * (rows // 60))
        stack.stdin.close()
        wait_until(lambda: list(Path().glob(".varmatch-*")) or stack.poll() is not None)
        stack.send_signal(number)
        stack.wait(PATIENCE)
        assert stack.stderr.read() == b""
    assert (stack.returncode, files()) == (128 + number, {"a.csv"})


def test_a_stack_that_is_ended_while_it_waits_for_input_leaves_nothing(table):
    command = [*VARMATCH, "stack", "-", "a.csv", "-o", "out.csv"]
    with running(command, stdin=subprocess.PIPE) as stack:
        stack.stdin.write(table * 100)  # more than a pipe holds, so the copy has begun
        stack.terminate()
        assert stack.wait(PATIENCE) == 128 + signal.SIGTERM
    assert files() == {"a.csv"}


def test_a_forked_worker_works_or_says_what_to_do():
    lake("lake", each=2)
    script = """
import json, multiprocessing
from varmatch_cli import VarmatchError, align, build_index, stack
from varmatch_cli.index import jobs

def attempt(verb, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(verb, arguments).get(60)
        except VarmatchError as error:
            return str(error)

jobs.JOB_FILES = 1  # so that the build would start workers of its own
before = [len(attempt(align, "a.csv", "a.csv").matches), attempt(build_index, "lake").tables]
align("a.csv", "a.csv")
after = [
    attempt(align, "a.csv", "a.csv"),
    attempt(stack, ["a.csv", "lake/people/1.csv"], "out.csv"),
    attempt(build_index, "lake"),
]
print(json.dumps([before, after, len(align("a.csv", "a.csv").matches)]))
"""
    before, after, in_parent = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert (before, in_parent) == ([6, 6], 6)
    assert all('get_context("spawn")' in message for message in after)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
@pytest.mark.parametrize("command", [ALIGN, [*VARMATCH, "--help"]])
def test_a_full_standard_output_is_one_line(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "error: standard output: No space left on device\n",
    )


def test_a_closed_standard_output_is_one_line():
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *ALIGN], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("error: standard output is closed")


def test_a_reader_that_leaves_gets_no_complaint():
    with running(ALIGN, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as align:
        align.stdout.close()
        align.wait(PATIENCE)
        assert align.stderr.read() == b""


def test_notes_stay_out_of_the_result_when_standard_error_is_closed():
    lake("lake", each=1).joinpath("empty.csv").touch()
    union = [*VARMATCH, "union", "a.csv", "--repo", "lake", "--format", "json"]
    printed = subprocess.check_output(["sh", "-c", '"$@" 2>&-', "sh", *union])
    assert len(json.loads(printed)["skipped"]) == 1


def test_csv_is_utf_8_on_any_console():
    write("a.csv", people() | {"名": people(1)["country"]})
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*ALIGN, "--format", "csv"], env=environment)
    assert "\n名,名," in printed.decode()
