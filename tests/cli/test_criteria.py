"""sortal criteria."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy, poisson
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

from bench.textbook_targets import POLCA


def criteria(sortal, *args):
    return json.loads(sortal("criteria", *args, "--json").stdout)


@pytest.mark.parametrize("name", POLCA)
def test_textbook_fits(sortal, real_data, name):
    published = POLCA[name]
    rows = criteria(
        sortal, real_data(f"{name}.csv"), "--range", f"{min(published)}-{max(published)}", "--effort", "quick"
    )
    assert [row["k"] for row in rows] == list(published)
    for row in rows:
        assert (row["log_likelihood"], row["bic"]) == pytest.approx(published[row["k"]], abs=0.01)
        assert row["converged"] and row["starts_at_best"] > 1


def test_normal_columns_agree_with_scikit_learn(sortal, plant):
    path = plant("gauss", rows=600, classes=3, real=3).csv
    table = pd.read_csv(path).to_numpy()
    for row in criteria(sortal, path, "--range", "1-2", "--effort", "quick"):
        peer = GaussianMixture(row["k"], covariance_type="diag", tol=1e-8, max_iter=1000, n_init=4, random_state=0)
        peer.fit(table)
        assert (row["aic"], row["bic"]) == pytest.approx((peer.aic(table), peer.bic(table)), abs=0.05)
        if row["k"] > 1:
            uncertainty = entropy(peer.predict_proba(table), axis=1).mean() / np.log(row["k"])
            assert (row["entropy"], row["smallest_share"]) == pytest.approx(
                (1 - uncertainty, min(peer.weights_)), abs=2e-3
            )


def test_the_higher_of_two_maxima_is_found(sortal, tmp_path):
    """With three classes, scikit-learn's starts from k-means stop at a lower one. Its random starts do not."""
    table = load_iris().data
    pd.DataFrame(table, columns=list("abcd")).to_csv(tmp_path / "iris.csv", index=False)
    (row,) = criteria(sortal, tmp_path / "iris.csv", "--range", 3, "--effort", "quick")
    peer = GaussianMixture(3, covariance_type="diag", tol=1e-8, max_iter=2000, random_state=0)
    assert peer.fit(table).aic(table) > row["aic"] + 0.5
    peer.set_params(init_params="random_from_data", n_init=10)
    assert row["aic"] == pytest.approx(peer.fit(table).aic(table), abs=0.01)


def test_counts_are_poisson(sortal, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).poisson([3, 6], (2000, 2)), columns=["calls", "visits"])
    table.to_csv(tmp_path / "counts.csv", index=False)
    (row,) = criteria(sortal, tmp_path / "counts.csv", "--count", "1-2", "--range", 1)
    assert row["parameters"] == 2
    assert row["log_likelihood"] == pytest.approx(poisson.logpmf(table, table.mean()).sum(), abs=0.02)


def test_the_table_points_to_the_planted_number(sortal, fit, plant, tmp_path):
    path = plant("survey", rows=500, classes=3, categorical=10, concentration=0.5).csv
    options = (path, "--starts", 4, "--effort", "quick")
    rows = criteria(sortal, *options, "--threads", 2, "-o", tmp_path / "table.csv")
    assert rows == criteria(sortal, *options, "--threads", 1)
    table = pd.read_csv(tmp_path / "table.csv")
    pd.testing.assert_frame_equal(table, pd.DataFrame(rows))
    assert table["k"].tolist() == [1, 2, 3, 4, 5] and table["bic"].idxmin() == table["mixture_bits"].idxmin() == 2
    alone = fit(path, "--classes", 3, "--effort", "quick", "--objective", "partition")
    assert rows[2]["partition_bits"] == pytest.approx(alone.summary["bits"]["total"])


@pytest.mark.parametrize("text", ["0", "4-2", "two", "2-", "1-5000"])
def test_a_bad_range_is_refused(sortal, planted, text):
    assert "classes" in sortal("criteria", planted.csv, "--range", text, status=2).stderr
