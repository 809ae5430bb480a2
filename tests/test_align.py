from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

import varmatch_cli as varmatch
from tests.tables import COUNTRIES, JSON, people, servers, unnamed, weather, write


def matches(left, right, **options):
    result = varmatch.align(pl.DataFrame(left), pl.DataFrame(right), **options)
    return {match.left: match.right for match in result.matches}


def probabilities(left, right, **options):
    result = varmatch.align(pl.DataFrame(left), pl.DataFrame(right), candidates=True, **options)
    return {(pair.left, pair.right): pair.probability for pair in result.candidates}


@pytest.mark.parametrize("method", ["fused", "embedding"])
def test_values_alone_find_the_columns(cli, method):
    write("a.csv", people(1) | {"ip": servers()["ip"]})
    write("b.csv", dict(reversed(unnamed(people(2) | {"sky": weather()["sky"]}).items())))
    outcome = cli("align", "a.csv", "b.csv", "--method", method, "--candidates", *JSON)
    assert outcome.pairs == dict(zip(people(), unnamed(people()), strict=True))
    assert (outcome.json["unmatched_left"], outcome.json["unmatched_right"]) == (["ip"], ["col6"])
    ranked = [pair["probability"] for pair in outcome.json["candidates"]]
    assert len(ranked) == 49 and ranked == sorted(ranked, reverse=True)


def test_unrelated_tables_have_no_match(cli):
    outcome = cli("align", write("a.csv", weather()), write("b.csv", servers()))
    assert outcome.code == 0 and outcome.out.startswith("No match")


def test_respelled_columns_match():
    table = people(2)
    respelled = {
        "c1": [".".join(reversed(day.split("-"))) for day in table["birth_date"]],
        "c2": [sex[0].upper() for sex in table["sex"]],
        "c3": [COUNTRIES[name] for name in table["country"]],
        "c4": [email.upper() for email in table["email"]],
        "c5": [f"${float(salary):,.2f}" for salary in table["salary"]],
    }
    assert matches(people(1), respelled) == dict(zip(table, respelled, strict=False))


def test_other_scripts_match():
    def table(step):
        cities = ["Москва", "Казань", "Самара", "Омск", "Пермь", "Тула", "Сочи"]
        colours = ["красный", "синий", "зелёный", "белый", "чёрный"]
        goods, provinces = (
            ["电脑", "手机", "耳机", "键盘", "鼠标"],
            ["广东省", "山东省", "河南省", "四川省"],
        )
        return {
            str(i): (values * 9)[step : step + 4] * 6
            for i, values in enumerate([cities, colours, goods, provinces])
        }

    assert matches(table(0), dict(reversed(table(2).items()))) == {name: name for name in "0123"}


def test_names_decide_between_like_columns():
    left = people(1) | {"hire_date": people(3)["birth_date"]}
    right = {
        "hired": people(4)["birth_date"],
        "DOB": people(2)["birth_date"],
        "mail": people(2)["email"],
    }
    assert matches(left, right) == {"birth_date": "DOB", "hire_date": "hired", "email": "mail"}


@pytest.mark.parametrize("placeholder", ["col", "V", "", "Unnamed: "])
def test_placeholder_names_count_for_nothing(placeholder):
    left, right = (
        unnamed(people(1), placeholder),
        unnamed(dict(reversed(people(2).items())), placeholder),
    )
    assert probabilities(left, right) == probabilities(left, right, values_only=True)


def test_values_only_ignores_names():
    named = probabilities(people(1), people(2), values_only=True)
    assert sorted(named.values()) == sorted(
        probabilities(unnamed(people(1)), unnamed(people(2))).values()
    )


@pytest.mark.parametrize("name", ["id", "value"])
def test_equal_names_do_not_match_different_contents(name):
    left, right = {name: people()["email"]}, {name: weather()["pressure"]}
    assert matches(left, right) == {}
    assert name not in matches(servers(1) | left, servers(2) | right)


def test_an_empty_column_matches_by_name_only():
    left = people(1) | {"age": [""] * 60}
    assert matches(left, people(2))["age"] == "age"
    assert "age" not in matches(left, people(2), values_only=True)


def test_dependencies_tell_yes_no_columns_apart():
    def answers(seed):
        rng = np.random.default_rng(seed)
        level = rng.integers(0, 6, (3, 3000))
        flags = [(row >= 3) ^ (rng.random(3000) < 0.05) for row in level]
        return [
            level[0] + 10,
            100 * level[1] + 500,
            -7 * level[2],
            *(flag.astype(int) for flag in flags),
        ]

    left = {f"col{i}": column for i, column in enumerate(answers(1))}
    for method in ("fused", "embedding"):
        right = {f"V{i}": column for i, column in enumerate(answers(2))}
        assert matches(left, right, method=method) == dict(zip(left, right, strict=True))


def test_doubt_names_the_runner_up(cli):
    write("a.csv", unnamed(people(1)))
    write("b.csv", unnamed(people(2) | {"again": people(3)["birth_date"]}, "V"))
    first, *others = cli("align", "a.csv", "b.csv", *JSON).json["matches"]
    assert {first["right"], first["runner_up"]["right"]} == {"V0", "V6"}
    assert [match["runner_up"] for match in others] == [None] * 5
    assert "the runner-up is col0 = V" in cli("align", "a.csv", "b.csv").out


def test_explanations_are_in_words(cli):
    printed = cli("align", write("a.csv", people(1)), write("b.csv", people(2)), "--explain").out
    assert "100% of the smaller set of values is in the other" in printed
    assert "both hold dates" in printed and "the names are the same" in printed


def test_min_probability_leaves_less_likely_pairs_unmatched():
    left, right = unnamed(people(1)), unnamed(people(2))
    found = probabilities(left, right)
    bar = sorted(found[name, name] for name in left)[3]
    assert len(matches(left, right, min_probability=bar)) == 3
    with pytest.raises(varmatch.VarmatchError, match="between 0 and 1"):
        matches(left, right, min_probability=2)


def test_frames_and_files_agree():
    paths = write("a.csv", people(1)), write("b.csv", people(2))
    expected = varmatch.align(*paths, candidates=True).candidates
    for load in (pl.read_csv, pd.read_csv, lambda path: pl.read_csv(path, try_parse_dates=True)):
        assert varmatch.align(*map(load, paths), candidates=True).candidates == expected


def test_integer_column_names_and_single_columns():
    left, right = (pd.DataFrame(people(seed)["email"]) for seed in (1, 2))
    assert varmatch.align(left, right).as_dict() == {"0": "0"}


def test_a_long_file_is_sampled_throughout():
    write("a.csv", {"status": ["pending"] * 6_000 + people(1, 60)["email"] * 3_000})
    assert varmatch.align(
        "a.csv", pl.DataFrame({"y": people(2)["email"], "z": ["pending"] * 60})
    ).as_dict() == {"y": "status"}


def test_wide_tables_are_aligned_in_blocks():
    def table(seed):
        rng = np.random.default_rng(seed)
        return {f"col{i}": [f"k{i}-{code}" for code in rng.integers(0, 5, 20)] for i in range(450)}

    assert matches(table(1), table(2)) == {name: name for name in table(1)}


@given(st.permutations(range(8)), st.permutations(range(8)))
def test_shuffling_columns_changes_nothing(first, second):
    def table(seed, order=range(8)):
        columns = list((people(seed) | {"V1": ["0", "1"] * 30, "V2": ["0", "1"] * 30}).items())
        return dict(columns[i] for i in order)

    assert matches(table(1, first), table(2, second)) == matches(table(1), table(2))
    assert probabilities(table(1, first), table(2, second)) == pytest.approx(
        probabilities(table(1), table(2)), abs=2e-5
    )


CELLS = st.one_of(
    st.text(max_size=12),
    st.floats().map(str),
    st.dates().map(str),
    st.sampled_from(["", "NA", "1,5", "(4)"]),
)
TABLES = (
    st.integers(0, 12)
    .flatmap(
        lambda rows: st.lists(st.lists(CELLS, min_size=rows, max_size=rows), min_size=1, max_size=4)
    )
    .map(
        lambda columns: {
            f"c{i}": pl.Series(cells, dtype=pl.String) for i, cells in enumerate(columns)
        }
    )
)


@given(TABLES, TABLES)
def test_any_tables_get_symmetric_probabilities_and_one_to_one_matches(left, right):
    there, back = probabilities(left, right), probabilities(right, left)
    assert all(
        0 <= p <= 1 and p == pytest.approx(back[b, a], abs=1e-3) for (a, b), p in there.items()
    )
    found = matches(left, right)
    assert len(set(found.values())) == len(found)


def test_a_program_gets_its_blas_threads_back(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    files = write("a.csv", people()), write("b.csv", people(2))
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(3) as threads:
        before = threadpool_info()
        assert all(each.matches for each in threads.map(lambda _: varmatch.align(*files), range(6)))
        assert threadpool_info() == before
