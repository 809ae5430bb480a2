"""The paper's claims, its baselines, and the evaluation."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance
from sklearn.metrics import roc_auc_score

from tests.short_training import shorten
from tests.tables import JSON, lake, people, servers, weather
from varmatch_cli.index.segment import query_vectors, stored_vectors
from varmatch_cli.learning.evaluation import baselines, tasks
from varmatch_cli.learning.evaluation.distances import as_samples
from varmatch_cli.matching.value_evidence import embedding_probabilities
from varmatch_cli.model.loading import load_model
from varmatch_cli.profiling.profile import profile_tables


def profiles(*columns):
    return profile_tables(as_samples([list(map(str, cells)) for cells in columns]), load_model())


def padded(*samples):
    return [np.append(sample, [np.nan] * (400 - len(sample)))[None] for sample in samples]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_g_is_larger_for_balanced_yes_no_columns_than_for_telling_ones():
    flags = profiles(["yes", "no"] * 30, ["true", "false"] * 30, [0, 1] * 30)
    telling = profiles(people()["email"], people()["country"], servers()["ip"], weather()["wind"])
    assert min(profile.g[0] for profile in flags) > max(profile.g[0] for profile in telling)


def test_the_augmented_vectors_distance_is_d():
    query, *stored = profiles(*people().values())
    for other in stored:
        apart = ((query_vectors(query) - stored_vectors(other)) ** 2).sum()
        assert apart == pytest.approx(
            -np.log(embedding_probabilities(query, other)[0, 0]), rel=1e-4
        )


def test_sampling_error_falls_with_the_root_of_n(rng):
    def spread(n):
        left, right = (profiles(*rng.binomial(12, p, (60, n))) for p in (0.3, 0.45))
        return np.std([((a.h - b.h) ** 2).sum() for a, b in zip(left, right, strict=True)])

    sizes = [50, 200, 800, 3200]
    slope = np.polyfit(np.log(sizes), np.log([spread(n) for n in sizes]), 1)[0]
    assert -0.75 < slope < -0.3


def test_mean_sd():
    assert baselines.mean_sd(*padded([1, 3], [2, 8])) == pytest.approx(3 + 2)


def test_ks_agrees_with_scipy_on_ties(rng):
    x, y = rng.poisson(3, 120), rng.poisson(3.6, 300)
    expected = stats.ks_2samp(x, y).statistic * np.sqrt(120 * 300 / 420)
    assert baselines.kolmogorov_smirnov(*padded(x, y)) == pytest.approx(expected)


def test_linear_mmd_of_two_points():
    # The pair's middle 80% spans 2.5 kernel widths.
    assert baselines.linear_mmd(*padded([0] * 50, [7] * 50)) == pytest.approx(
        2 - 2 * np.exp(-(2.5**2) / 2)
    )


def test_scf_is_small_for_one_distribution_and_sees_a_change_of_shape(rng):
    x, same, other = (
        rng.normal(size=(200, 400)),
        rng.normal(size=(200, 400)),
        rng.choice([-1, 1], (200, 400)) + rng.normal(0, 0.3, (200, 400)),
    )
    bar = stats.chi2.ppf(0.99, 2 * len(baselines.FREQUENCIES))
    assert (baselines.smooth_cf(x, same) < bar).mean() > 0.97 and (
        baselines.smooth_cf(x, other) > bar
    ).all()


def test_jaccard_and_mean_word_vector():
    expected = distance.jaccard([1, 1, 1, 0], [0, 1, 1, 1])
    assert baselines.jaccard([frozenset({1, 2, 3})], [frozenset({2, 3, 4})]) == pytest.approx(
        expected
    )
    assert baselines.mean_word_vector(np.array([[0, 3]]), np.array([[4, 0]])) == 5


def test_hotelling_in_one_dimension_is_t_squared(rng):
    x, y = rng.normal(size=30), rng.normal(1, size=50)
    moments = [
        baselines.Moments(
            np.array([len(s)]), np.array([[s.mean()]]), np.array([[[len(s) * s.var()]]])
        )
        for s in (x, y)
    ]
    assert baselines.hotelling(*moments) == pytest.approx(
        stats.ttest_ind(x, y).statistic ** 2, rel=1e-3
    )


def test_auc_agrees_with_scikit_learn(rng):
    near, far = rng.poisson(3, 80), rng.poisson(5, 60)
    assert tasks.win_rates(near, far).mean() == pytest.approx(
        roc_auc_score([1] * 80 + [0] * 60, -np.append(near, far))
    )


def test_evaluate_prints_table_two_and_draws_the_figures(cli, monkeypatch):
    monkeypatch.setattr(tasks, "PAIRS", 100)
    rows = cli("evaluate", lake("tables"), "--figures", "figures", *JSON).json["measurements"]
    assert {row["method"] for row in rows} == {
        "MeanSD",
        "KS",
        "MMD",
        "SCF",
        "Jaccard",
        "mWordVec",
        "pWordVec",
        "Embed",
    }
    assert {row["data"] for row in rows} == {"numbers", "text", "strings"}
    assert all(row["low"] <= row["value"] <= row["high"] for row in rows)
    own = [
        row["value"]
        for row in rows
        if (row["method"], row["task"], row["setting"]) == ("Embed", "Diff-Retrieve", "k=5")
    ]
    assert own == [3, 3, 3]  # each variable is in three other tables
    assert [path.read_bytes()[1:4] for path in sorted(Path("figures").iterdir())] == [b"PNG"] * 3
    assert "Diff-Retrieve, all tables" in cli("evaluate", "tables").out


def test_evaluate_refuses_tables_that_the_model_was_trained_on(cli, monkeypatch):
    shorten(monkeypatch)
    cli("train", lake("tables", each=1), "-o", "m", "--steps", 1)
    assert cli("evaluate", "tables", "--model", "m").refused("trained on every family")
