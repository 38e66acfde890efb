"""Amounts, dispersed counts, counts out of a total and ordered categories are found unasked, and serve predictions."""

import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.metrics import adjusted_rand_score

ROWS = 3000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def labels(rng):
    return rng.integers(3, size=ROWS)


@pytest.fixture
def save(tmp_path):
    def write(cells):
        pd.DataFrame(cells).add_prefix("x").to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv"

    return write


@pytest.fixture
def serve(sortal):
    return lambda command, done, *args: pd.read_csv(StringIO(sortal(command, done.folder / "model.json", *args).stdout))


def codes(done):
    return {column.get("code") for column in done.summary["columns"]}


def true_log_likelihood(by_class):
    return np.mean(special.logsumexp(by_class, axis=0) - np.log(len(by_class)))


MEANS = 30 * np.array([[1, 4, 16, 1, 4, 16], [4, 16, 1, 16, 1, 4], [16, 1, 4, 4, 16, 1]])


def test_amounts_are_gamma(fit, serve, save, rng, labels):
    cells = rng.gamma(2, MEANS[labels] / 2).round(2)
    done = fit(save(cells), "--no-join")
    assert (done.summary["k"], codes(done)) == (3, {"gamma"})
    truth = [(stats.gamma.logpdf(cells, 2, scale=means / 2) + np.log(0.01)).sum(1) for means in MEANS]
    found = serve("predict", done, save(cells)).log_likelihood.mean()
    assert found == pytest.approx(true_log_likelihood(truth), abs=0.02)
    assert stats.ks_2samp(serve("sample", done, "--rows", ROWS).x0, cells[:, 0]).statistic < 0.05


def test_dispersed_counts_are_negative_binomial(fit, serve, save, rng, labels):
    means = MEANS / 10
    cells = rng.negative_binomial(2, 2 / (2 + means[labels]))
    done = fit(save(cells), "--no-join")
    assert (done.summary["k"], codes(done)) == (3, {"negative-binomial"})
    truth = [stats.nbinom.logpmf(cells, 2, 2 / (2 + own)).sum(1) for own in means]
    found = serve("predict", done, save(cells)).log_likelihood.mean()
    assert found == pytest.approx(true_log_likelihood(truth), abs=0.02)


def test_counts_out_of_a_total_are_found(fit, mpi_fit, serve, save, rng, labels):
    expected = 200 * rng.dirichlet([8] * 12, 3)[labels] * rng.lognormal(0, 0.4, (ROWS, 1))
    cells = rng.poisson(expected)
    done = fit(save(cells), "--no-join")
    assert (done.summary["k"], codes(done)) == (3, {"multinomial"})
    assert adjusted_rand_score(done.labels["class"], labels) > 0.97
    assert mpi_fit(2, save(cells), "--no-join", "--mpi", "rows").summary["bits"] == done.summary["bits"]
    assert serve("sample", done, "--rows", ROWS).filter(like="x").sum(axis=1).std() == pytest.approx(
        cells.sum(1).std(), rel=0.15
    )
    guesses = serve("impute", done, save(np.c_[np.full(ROWS, np.nan), cells[:, 1:]])).x0
    assert np.corrcoef(guesses, expected[:, 0])[0, 1] > 0.95


def test_sparse_counts_may_be_named_as_out_of_a_total(fit, sortal, save, rng, labels):
    cells = rng.poisson(20 * rng.dirichlet([0.3] * 15, 3)[labels] * rng.lognormal(0, 0.6, (ROWS, 1)))
    done = fit(save(cells), "--no-join", "--counts-of", "1-15")
    assert (done.summary["k"], codes(done) - {None}) == (3, {"multinomial"})
    holed = cells.astype(float)
    holed[5, 2] = np.nan
    assert "'x2' has missing cells" in sortal("inspect", save(holed), "--counts-of", "1-15", status=None).stderr


def test_classes_that_differ_only_in_volume_are_kept(fit, save, rng, labels):
    cells = rng.poisson(np.array([4, 16, 64])[labels, None] * rng.gamma(30, 1 / 30, (ROWS, 1)) * np.ones(5))
    assert adjusted_rand_score(fit(save(cells), "--no-join", "--counts-of", "1-5").labels["class"], labels) > 0.95


def test_order_is_used_only_where_it_is_real(fit, serve, save, rng):
    places = rng.normal(3, 1, (5, 16))[rng.integers(5, size=ROWS)]
    items = np.clip(np.round(places + rng.normal(0, 1.2, places.shape)), 0, 6).astype(int)
    # Mostly the first or the last code, so the mean is a value that hardly occurs.
    names = rng.choice(5, ROWS, p=[0.5, 0.02, 0.02, 0.02, 0.44])
    cells = np.c_[names, items]
    free, named = fit(save(cells), "--no-join"), fit(save(cells), "--no-join", "--ordinal", "x0")
    assert free.summary["k"] == 5 and "ordinal" in codes(free)
    holed = save(np.c_[np.full(ROWS, np.nan), items])
    assert set(serve("impute", free, holed).x0) == {0}
    assert set(serve("impute", named, holed).x0) == {2}
    assert json.loads((named.folder / "model.json").read_text())["columns"][0]["ordered"]


def test_words_have_no_order(sortal, save):
    said = sortal("inspect", save([["low", 1], ["high", 2]] * 5), "--ordinal", "x0", status=None).stderr
    assert "'high'" in said and "Begin each value with its number" in said


def heaped(rng, cells):
    """Half the rows are rounded to a fifth, and the rest written in full."""
    return np.where(rng.random((len(cells), 1)) < 0.5, np.round(5 * cells) / 5, cells).round(6)


def test_heaps_on_round_numbers_hide_no_classes(fit, save, rng, labels):
    done = fit(save(heaped(rng, rng.normal(size=(ROWS, 2)) + 7 * np.eye(3, 2)[labels])))
    assert done.summary["k"] == 3 and adjusted_rand_score(labels, done.labels["class"]) > 0.99


def test_heaps_buy_no_classes(fit, save, rng):
    assert fit(save(heaped(rng, rng.normal(size=(4 * ROWS, 3))))).summary["k"] == 1


def test_classes_are_found_among_floors_and_ceilings(fit, save, rng):
    labels = rng.integers(2, size=600)
    cells = np.clip(rng.normal(size=(600, 12)) + 1.6 * labels[:, None] - 0.8, -1, 1).round(6)
    assert adjusted_rand_score(labels, fit(save(cells)).labels["class"]) > 0.8


def test_clouds_tilted_opposite_ways_get_a_covariance_each(fit, save, rng):
    labels = rng.integers(2, size=ROWS)
    along, across = rng.normal(size=(2, ROWS))
    done = fit(save(np.c_[2 * along, 0.6 * across + 2 * along * (1 - 2 * labels)].round(3)))
    assert done.summary["parts"] == 2 and done.summary["dependencies"]["covariance"] == "by class"
