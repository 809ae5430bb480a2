import json
import os
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import varmatch_cli as varmatch
from tests.tables import JSON, VARMATCH, lake, people, weather, write
from varmatch_cli.index import jobs
from varmatch_cli.model.loading import bundled_folder

BUILD = [*VARMATCH, "index", "build", "lake", "--index", "index", *JSON]


def segments(index="index"):
    return sorted(Path(index).glob("*/segment-*"))


def ranking(index="index"):
    return {
        t.path: pytest.approx(t.score, abs=1e-4)
        for t in varmatch.union("q.csv", "lake", index=index).tables
    }


def scores(index="index"):
    return {t.path: t.score for t in varmatch.union("q.csv", "lake", index=index).tables}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(autouse=True)
def query():
    write("q.csv", people(0))


def test_the_index_is_private_and_holds_no_cells():
    before = sorted(lake("lake").rglob("*"))
    info = varmatch.build_index("lake")
    assert (info.tables, info.columns, info.profiled) == (12, 56, 12)
    assert sorted(Path("lake").rglob("*")) == before and info.index.startswith(
        os.environ["XDG_CACHE_HOME"]
    )
    files = list(Path(info.index).iterdir())
    assert all(path.stat().st_mode & 0o077 == 0 for path in [Path(info.index), *files])
    assert not any(
        cell in path.read_bytes() for path in files for cell in (b"example.org", b"Germany")
    )


def test_only_changed_files_are_read(cli):
    assert cli("index", "info", lake("lake")).refused("has no index")
    varmatch.build_index("lake")
    assert varmatch.build_index("lake").profiled == 0
    write("lake/new.csv", people(7))
    write("lake/weather/1.csv", people(8))
    os.rename("lake/people/1.csv", "lake/moved.csv")
    os.remove("lake/people/2.csv")
    assert varmatch.index_info("lake").outdated == 3
    assert varmatch.build_index("lake").profiled == 3
    assert set(scores(None)) == {
        "new.csv",
        "weather/1.csv",
        "moved.csv",
        "people/3.csv",
        "people/4.csv",
    }


def test_a_change_that_keeps_size_and_time_is_noticed():
    path = write("lake/t.csv", people(1))
    before, status = scores(), path.stat()
    path.write_bytes(path.read_bytes().replace(b"example.org", b"1234567 890"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert scores() != before


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.sampled_from([people, weather, None])),
        min_size=1,
        max_size=3,
    )
)
def test_the_index_follows_any_edits(edits):
    os.makedirs("lake", exist_ok=True)
    for number, make in edits:
        path = Path(f"lake/{number}.csv")
        write(path, make(number + 1, 20)) if make else path.unlink(missing_ok=True)
    assert set(scores()) == {
        path.name for path in Path("lake").iterdir() if "email" in path.read_text()
    }
    assert len(segments()) <= 9


def test_another_model_or_folder_gets_its_own_index():
    shutil.copytree(bundled_folder(), "model")
    config = json.loads(Path("model/config.json").read_text())
    Path("model/config.json").write_text(json.dumps(config | {"values_per_column": 16}))
    builds = [(lake("lake"), None), ("lake", "model"), (lake("other"), None), ("lake", None)]
    assert [varmatch.build_index(f, index="index", model=m).profiled for f, m in builds] == [
        12,
        12,
        12,
        0,
    ]


@pytest.mark.parametrize("where", [0.0, 0.001, 0.05, 0.5, 0.999, "cut"])
def test_damage_is_found_and_repaired(where):
    lake("lake")
    expected = ranking()
    [path] = segments()
    damaged = bytearray(path.read_bytes())
    if where == "cut":
        del damaged[len(damaged) // 2 :]
    else:
        damaged[int(where * len(damaged))] ^= 0xFF
    path.write_bytes(damaged)
    assert scores() == expected and not path.exists()


def test_a_killed_build_keeps_its_finished_work():
    lake("lake", each=500)
    with subprocess.Popen(BUILD, stdout=subprocess.DEVNULL, start_new_session=True) as build:
        wait_until(segments)
        os.killpg(build.pid, 9)
    info = varmatch.build_index("lake", index="index")
    assert info.tables == 1_500 and 0 < info.profiled <= 1_500 - jobs.JOB_FILES


def test_two_builds_and_a_query_at_once():
    lake("lake", each=200)
    builds = [subprocess.Popen(BUILD, stdout=subprocess.PIPE) for _ in range(2)]
    wait_until(segments)
    during = scores()
    infos = [json.loads(build.communicate()[0]) for build in builds]
    assert sorted(info["profiled"] for info in infos) == [0, 600]
    assert [info["tables"] for info in infos] == [600, 600] and during == ranking()


def test_a_build_that_cannot_write_leaves_the_last_index():
    lake("lake")
    expected = ranking()
    lake("lake/more", each=10)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = subprocess.run(BUILD, capture_output=True, text=True, preexec_fn=fill_the_disk)
    assert (
        done.returncode == 1
        and done.stderr.startswith("error: cannot write")
        and done.stderr.count("\n") == 1
    )
    assert varmatch.index_info("lake", index="index").tables == 12
    shutil.rmtree("lake/more")
    assert scores() == expected


def test_a_cluster_builds_the_same_index_though_a_worker_is_killed(monkeypatch):
    from distributed import Client, LocalCluster

    lake("lake", each=100)
    expected = ranking("local")
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--host",
            "127.0.0.1",
        ]
        started = [
            subprocess.Popen(
                [*command, "--no-nanny", "--no-dashboard", "--nthreads", "1"],
                stderr=subprocess.DEVNULL,
            )
            for _ in "ab"
        ]
        try:
            client.wait_for_workers(2, timeout=120)
            monkeypatch.setattr(jobs, "JOB_FILES", 10)
            with ThreadPoolExecutor() as background:
                build = background.submit(
                    varmatch.build_index, "lake", index="index", scheduler=cluster.scheduler_address
                )
                wait_until(lambda: segments() or build.done())
                started[0].kill()
                assert not build.done() and build.result().tables == 300
        finally:
            for worker in started:
                worker.kill()
                worker.wait()
    assert scores() == expected
