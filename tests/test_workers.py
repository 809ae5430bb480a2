"""Index builds in several processes, and on a Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

import varmatch_cli as varmatch
from tests.tables import JSON, lake, people, write
from tests.test_index import ranking, scores, segments
from tests.waiting import PATIENCE, running, wait_until
from varmatch_cli.index import jobs, store
from varmatch_cli.index.jobs import Profiler

SMALL_JOBS = (
    "import varmatch_cli.index.jobs as j, varmatch_cli.cli.main as m; j.JOB_FILES = 2; m.main()"
)
BUILD = [sys.executable, "-c", SMALL_JOBS, "index", "build", "lake", "--index", "index", *JSON]
LOOPBACK = ["--host", "127.0.0.1"]


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # two workers, on any machine
    monkeypatch.setattr(jobs, "JOB_FILES", 2)
    write("q.csv", people(0))
    lake("lake", each=15, rows=20)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_build_keeps_its_finished_work_and_no_worker(number, monkeypatch):
    with running(BUILD, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as build:
        wait_until(segments)
        build.send_signal(number)
        # The workers share its pipes, which end only when the last of them does.
        _, printed = build.communicate(timeout=PATIENCE)
    assert build.returncode in (-number, 128 + number) and b"Traceback" not in printed
    monkeypatch.setattr(jobs, "JOB_FILES", 100)
    info = varmatch.build_index("lake", index="index")
    assert info.tables == 45 and 0 < info.profiled <= 45 - 2


def test_two_builds_and_a_query_at_once():
    builds = [subprocess.Popen(BUILD, stdout=subprocess.PIPE) for _ in range(2)]
    wait_until(segments)
    during = scores()
    infos = [json.loads(build.communicate(timeout=PATIENCE)[0]) for build in builds]
    assert sorted(info["profiled"] for info in infos) == [0, 45]
    assert [info["tables"] for info in infos] == [45, 45] and during == ranking()


def test_a_file_that_kills_its_worker_is_skipped_and_named(monkeypatch):
    class Crashing(Profiler):
        def __call__(self, job):
            if "people/1.csv" in job:
                os._exit(1)
            return super().__call__(job)

    monkeypatch.setattr(store, "Profiler", Crashing)
    info = varmatch.build_index(lake("small", each=3))
    [skipped] = info.skipped
    assert (info.tables, skipped.path) == (8, "people/1.csv") and "ended a worker" in skipped.cause


@pytest.fixture
def start():
    """Starts one of Dask's commands, which is killed after the test."""

    def started(command, *arguments):
        module = f"distributed.cli.dask_{command}"
        words = [sys.executable, "-m", module, *LOOPBACK, "--no-dashboard", *arguments]
        return processes.enter_context(running(words, stderr=subprocess.DEVNULL))

    with ExitStack() as processes:
        yield started


def start_scheduler(start):
    about = Path("scheduler.json")
    options = ["--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", about]
    scheduler = start("scheduler", *options)
    wait_until(lambda: about.exists() and about.read_text().endswith("}"))
    return scheduler, json.loads(about.read_text())["address"]


def start_worker(start, address):
    return start("worker", address, "--no-nanny", "--nthreads", "1")


def test_a_cluster_builds_the_same_index_though_a_worker_is_killed(start):
    from distributed import Client

    _, address = start_scheduler(start)
    workers = [start_worker(start, address) for _ in range(2)]
    expected = ranking("local")
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE)
    with ThreadPoolExecutor() as background:
        build = background.submit(varmatch.build_index, "lake", index="index", scheduler=address)
        wait_until(lambda: segments() or build.done())
        workers[0].kill()
        assert not build.done() and build.result().tables == 45
    assert scores() == expected


def test_a_cluster_without_workers_or_without_its_scheduler_is_refused(cli, start, monkeypatch):
    from varmatch_cli.index import cluster

    scheduler, address = start_scheduler(start)
    build = ["index", "build", "lake", "--index", "index", "--scheduler", address]
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "WORKERLESS_SECONDS", 0)
        assert cli(*build).refused("no workers")

    start_worker(start, address)
    with ThreadPoolExecutor() as background:
        background.submit(lambda: (wait_until(segments), scheduler.kill()))
        assert cli(*build).refused("the scheduler is gone")
    assert varmatch.index_info("lake", index="index").tables > 0

    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 0.2)
    assert cli(*build).refused("no Dask scheduler")
