"""Rows that were copied are one case each, and rows that are equal by chance are not."""

import numpy as np
import pandas as pd
import pytest

from bench.families import categories


def drawn(rows, columns=12, seed=0):
    codes, _, _ = categories(np.random.default_rng(seed), rows, classes=3, columns=columns, concentration=0.5)
    return pd.DataFrame(codes).add_prefix("x")


def answers(rows, columns):
    rng = np.random.default_rng(2)
    chances = np.array([[0.85] * columns, [0.15] * columns, [0.85, 0.15] * (columns // 2)])
    return pd.DataFrame((rng.random((rows, columns)) < chances[rng.integers(3, size=rows)]).astype(int)).add_prefix("q")


def saved(table, path):
    table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def joined():
    """800 rows with some cells missing, each repeated a number of times of its own."""
    rng = np.random.default_rng(1)
    table = drawn(800).astype("Int64").mask(rng.random((800, 12)) < 0.02)
    return table, rng.geometric(0.3, 800)


@pytest.mark.parametrize("objective", ["mixture", "partition"])
def test_a_join_adds_no_classes(fit, joined, tmp_path, objective):
    table, times = joined
    found = fit(saved(table.loc[table.index.repeat(times)], tmp_path / "t.csv"), "--objective", objective)
    assert found.summary["parts"] == 3 and "copies" in found.stdout
    assert found.summary["copies"]["cases"] == pytest.approx(800, rel=0.1)
    assert sum(one["mass"] for one in found.summary["classes"]) == pytest.approx(times.sum())


def test_whole_weights_equal_repeated_rows(fit, joined, tmp_path):
    table, times = joined
    repeated = fit(saved(table.loc[table.index.repeat(times)], tmp_path / "a.csv"))
    weighted = fit(saved(table.assign(w=times), tmp_path / "b.csv"), "--weights", "w")
    assert weighted.summary["mixture_bits"] == pytest.approx(repeated.summary["mixture_bits"])
    assert list(weighted.labels["class"].repeat(times)) == list(repeated.labels["class"])


@pytest.mark.parametrize("rows, columns", [(2000, 8), (5000, 6)])
def test_weights_in_the_thousands_on_rows_that_also_repeat_by_chance(fit, tmp_path, rows, columns):
    table = answers(rows, columns).assign(w=np.ceil(np.random.default_rng(0).lognormal(7, 0.5, rows)))
    assert fit(saved(table, tmp_path / "t.csv"), "--weights", "w").summary["parts"] == 3


@pytest.mark.parametrize("rows, columns", [(2000, 8), (200_000, 6), (200_000, 10)])
def test_a_true_table_of_frequencies_is_left_as_it_is(fit, tmp_path, rows, columns):
    table = answers(rows, columns).value_counts().reset_index(name="w")
    summary = fit(saved(table, tmp_path / "t.csv"), "--weights", "w").summary
    assert (summary["parts"], summary["copies"]) == (3, None)


def test_the_bootstrap_resamples_the_originals(sortal, fit, tmp_path):
    path = saved(pd.concat([drawn(400)] * 9), tmp_path / "t.csv")
    sortal("bootstrap", fit(path).folder, path, "--resamples", "40", "-o", tmp_path / "b.csv")
    sizes = pd.read_csv(tmp_path / "b.csv").query("figure == 'size'")
    assert sizes["standard_error"].mean() == pytest.approx(np.sqrt(2 / 9 / 400), rel=0.25)


def test_copies_are_found_across_processes(fit, mpi_fit, tmp_path):
    path = saved(pd.concat([drawn(1200)] * 2), tmp_path / "t.csv")
    shared = mpi_fit(3, path, "--mpi", "rows")
    assert shared.summary["parts"] == 3 and shared.summary["copies"] is not None
    assert shared.labels.equals(fit(path).labels)


def test_the_bootstrap_counts_true_frequencies_in_full(sortal, fit, tmp_path):
    path = saved(answers(20_000, 8).value_counts().reset_index(name="w"), tmp_path / "t.csv")
    sortal("bootstrap", fit(path, "--weights", "w").folder, path, "--resamples", "20", "-o", tmp_path / "b.csv")
    sizes = pd.read_csv(tmp_path / "b.csv").query("figure == 'size'")
    assert sizes["standard_error"].mean() == pytest.approx(np.sqrt(2 / 9 / 20_000), rel=0.35)
