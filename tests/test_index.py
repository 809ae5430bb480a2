import json
import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.exceptions import PanicException

import varmatch_cli as varmatch
from tests.tables import JSON, VARMATCH, lake, people, weather, write
from varmatch_cli.index import jobs, segment, shelf, store
from varmatch_cli.model.loading import bundled_folder
from varmatch_cli.tables.folder import Passing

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


def test_the_index_of_a_model_that_is_no_longer_used_is_removed(release_0_1):
    old = varmatch.build_index(lake("lake", each=1), model=release_0_1 / "model").index
    elsewhere = varmatch.build_index(lake("other", each=1)).index
    varmatch.build_index("lake")
    assert os.path.exists(old)
    long_ago = time.time() - shelf.UNUSED_SECONDS - 1
    for place in (old, elsewhere):
        os.utime(place, (long_ago, long_ago))
    varmatch.build_index("lake")
    assert not os.path.exists(old) and os.path.exists(elsewhere)


def test_an_index_of_another_profile_layout_is_made_again(monkeypatch):
    lake("lake")
    expected = ranking()
    [before] = segments()
    monkeypatch.setattr(segment, "PROFILE_LAYOUT", "the next")
    assert varmatch.index_info("lake", index="index").outdated == 12
    assert varmatch.build_index("lake", index="index").profiled == 12
    assert scores() == expected and not before.exists()


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="mappings cannot be listed")
@pytest.mark.parametrize("is_mapped_elsewhere", [False, True])
def test_segments_are_merged_and_repaired_under_windows_rules(monkeypatch, is_mapped_elsewhere):
    def unlink(path, missing_ok=False):
        if path.name in Path("/proc/self/maps").read_text():
            raise PermissionError(13, "The file is being used by another process")
        real_unlink(path, missing_ok)

    real_unlink = Path.unlink
    monkeypatch.setattr(Path, "unlink", unlink)
    lake("lake")
    scores()
    [first] = segments()
    other_process = segment.Segment(first)
    if not is_mapped_elsewhere:
        other_process.close()
    shutil.rmtree("lake/weather")
    expected = ranking()
    [merged] = set(segments()) - {first}
    assert first.exists() == is_mapped_elsewhere
    assert scores() == expected and set(segments()) - {first} == {merged}

    other_process.close()
    damaged = bytearray(merged.read_bytes())
    damaged[len(damaged) // 4] ^= 0xFF
    merged.write_bytes(damaged)
    assert varmatch.build_index("lake", index="index").tables == 8
    assert not merged.exists() and scores() == expected and len(segments()) == 1


def test_a_failure_that_may_pass_is_not_remembered(monkeypatch):
    def while_locked(folder, name):
        if name == "people/1.csv":
            return [(None, Passing(name, "Permission denied"))]
        return read_tables(folder, name)

    read_tables = jobs.read_tables
    lake("lake")
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "read_tables", while_locked)
        for _ in range(2):
            info = varmatch.build_index("lake")
            assert info.skipped == [varmatch.Skipped("people/1.csv", "Permission denied")]
    info = varmatch.build_index("lake")
    assert (info.tables, info.profiled, info.skipped) == (12, 1, [])


def test_a_file_that_is_away_while_it_is_read_is_not_remembered(monkeypatch):
    def scan_and_move(folder, skipped):
        stamps = scan(folder, skipped)
        os.rename("lake/people", "away")  # which leaves its files' stamps as they are
        return stamps

    scan = store.scan
    lake("lake")
    with monkeypatch.context() as patch:
        patch.setattr(store, "scan", scan_and_move)
        assert len(varmatch.build_index("lake").skipped) == 4
    os.rename("away", "lake/people")
    assert varmatch.build_index("lake").tables == 12


@pytest.mark.parametrize(
    ("failure", "tried_again"), [(PanicException, 0), (IndexError, 0), (MemoryError, 1)]
)
def test_a_table_that_cannot_be_profiled_stops_no_other(monkeypatch, failure, tried_again):
    def profile_unless_odd(samples, model):
        samples = list(samples)
        if any("odd" in sample.names for sample in samples):
            raise failure("out of bounds")
        return profile_tables(samples, model)

    profile_tables = jobs.profile_tables
    monkeypatch.setattr(jobs, "profile_tables", profile_unless_odd)
    write(lake("lake", each=1) / "odd.csv", people() | {"odd": people()["age"]})
    info = varmatch.build_index("lake")
    assert info.tables == 3
    assert info.skipped == [varmatch.Skipped("odd.csv", "could not be profiled (out of bounds)")]
    assert varmatch.build_index("lake").profiled == tried_again
