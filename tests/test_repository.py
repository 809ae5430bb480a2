import os
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

import varmatch_cli as varmatch
from tests.tables import JSON, lake, people, servers, unnamed, weather, write
from varmatch_cli.index import queries


def paths(query="q.csv", **options):
    return [table.path for table in varmatch.union(query, "lake", **options).tables]


@pytest.fixture(autouse=True)
def folder():
    write("q.csv", unnamed(people(9)))
    lake("lake")


PEOPLE = [f"people/{i}.csv" for i in (1, 2, 3, 4)]


@pytest.mark.parametrize("method", ["fused", "embedding"])
def test_union_lists_only_what_can_be_appended(cli, method):
    tables = cli("union", "q.csv", "--repo", "lake", "--method", method, *JSON).json["tables"]
    assert sorted(table["path"] for table in tables) == PEOPLE
    assert [table["score"] for table in tables] == sorted(
        (table["score"] for table in tables), reverse=True
    )
    assert all(table["c"] == len(table["matches"]) == 6 for table in tables)


def test_nothing_unionable_is_said(cli):
    shutil.rmtree("lake/people")
    os.mkdir("empty")
    for repo in ("lake", "empty"):
        outcome = cli("union", "q.csv", "--repo", repo)
        assert outcome.code == 0 and outcome.out.startswith("Nothing unionable")


def test_the_query_is_not_listed_but_a_copy_is():
    shutil.copy("lake/people/1.csv", "lake/copy.csv")
    assert paths("lake/people/../people/1.csv")[0] == "copy.csv"
    assert "people/1.csv" not in paths("lake/people/1.csv")


def test_width_gives_no_advantage():
    write("lake/wide.csv", people(1, 40) | weather(1, 40) | servers(1, 40))
    assert paths()[-1] == "wide.csv"


def test_file_names_play_no_part():
    before = varmatch.union("q.csv", "lake").tables
    os.rename("lake/people", "lake/zebra")
    os.rename("lake/weather", "lake/q")
    after = varmatch.union("q.csv", "lake").tables
    assert [table.score for table in after] == pytest.approx(
        [table.score for table in before], abs=1e-4
    )


def test_align_union_and_search_agree():
    table = varmatch.union("q.csv", "lake", top=1).tables[0]
    aligned = {
        m.right: m.probability for m in varmatch.align("q.csv", f"lake/{table.path}").matches
    }
    found = {
        hit.column: hit.probability
        for c in varmatch.search("q.csv", "lake").columns
        for hit in c.matches
        if hit.path == table.path
    }
    assert {m.right: m.probability for m in table.matches} == pytest.approx(aligned, abs=1e-4)
    assert found == pytest.approx(aligned, abs=1e-4)


def test_search_finds_a_variable_or_nothing(cli):
    write("q.csv", {"V1": people(9)["email"], "V2": [f"#{i * 40503:06x}" for i in range(60)]})
    emails, colours = cli("search", "q.csv", "--repo", "lake", "--top", 3, *JSON).json["columns"]
    assert [hit["column"] for hit in emails["matches"]] == ["email"] * 3 and colours[
        "matches"
    ] == []
    assert (
        len(cli("search", "q.csv", "--repo", "lake", "--column", "V2", *JSON).json["columns"]) == 1
    )
    assert cli("search", "q.csv", "--repo", "lake", "--column", "v2").refused('nearest is "V2"')


def test_unreadable_files_are_named_and_change_nothing(cli):
    expected = cli("union", "q.csv", "--repo", "lake", *JSON).json["tables"]
    Path("lake/empty.csv").touch()
    Path("lake/bad.parquet").write_text("no")
    write("lake/.hidden/p.csv", people(5))
    write("lake/.p.csv", people(6))
    os.symlink("..", "lake/people/loop")
    os.mkfifo("lake/pipe.csv")
    for _ in range(2):  # the second time from the index
        outcome = cli("union", "q.csv", "--repo", "lake", *JSON)
        assert outcome.json["tables"] == expected
        assert "skipped empty.csv: is empty" in outcome.err and "2 skipped" in outcome.err
    assert "Skipped:  bad.parquet: is not readable Parquet" in cli("index", "info", "lake").out


def test_the_shortlist_holds_the_best_tables(monkeypatch):
    lake("lake", each=12)
    everything = paths(top=4)
    monkeypatch.setattr(queries, "SHORTLIST", 1)
    assert paths(top=4) == everything


def test_a_frame_can_be_the_query():
    assert sorted(paths(pl.DataFrame(people(9)))) == PEOPLE


@pytest.mark.filterwarnings("ignore:.*Cannot cache compiled function")  # when it is unoptimised
def test_approximate_neighbours_find_the_same_tables(monkeypatch):
    from varmatch_cli.index import graph

    lake("lake", each=25)
    monkeypatch.setattr(queries, "SHORTLIST", 15)
    exact = paths(top=5)
    assert paths(top=5, neighbours="approximate") == exact
    graph._open_graph.clear()  # so that it is read back
    assert paths(top=5, neighbours="approximate") == exact

    # In the same test, since numba takes long to compile: clusters that the graph does not link.
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 10, (200, 16))
    vectors = (centres.repeat(40, axis=0) + rng.normal(0, 1, (8_000, 16))).astype(np.float32)
    wanted = (centres + rng.normal(0, 1, centres.shape)).astype(np.float32)
    nearest = np.argsort(cdist(wanted, vectors), axis=1)[:, :10]
    for _ in ("built", "reopened"):
        found, _ = graph.open_graph(Path("graph-of-clusters"), vectors).query(wanted, 10, 0.2)
        assert np.mean([np.isin(*pair) for pair in zip(nearest, found, strict=True)]) > 0.98
