"""Real and count columns, end to end: shapes that must buy no classes, groups that must, units and weights."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

SHAPES = {
    "zeros": lambda rng, n: np.where(rng.random(n) < 0.7, 0, rng.lognormal(size=n)),
    "log-normal": lambda rng, n: rng.lognormal(size=n),
    "uniform": lambda rng, n: rng.random(n),
    "student": lambda rng, n: rng.standard_t(3, n),
}
MORE_SHAPES = {
    "gamma": lambda rng, n: rng.gamma(0.5, size=n),
    "beta": lambda rng, n: rng.beta(2, 5, n),
    "laplace": lambda rng, n: rng.laplace(size=n),
    "pareto": lambda rng, n: 1 + rng.pareto(1.5, n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "skewed": lambda rng, n: rng.normal(size=n) + rng.exponential(3, n),
    "rounded": lambda rng, n: np.round(rng.normal(40, 10, n)),
    "clipped": lambda rng, n: np.clip(rng.normal(size=n), -1, 1.5),
    "over-dispersed": lambda rng, n: rng.negative_binomial(2, 0.1, n),
}


@pytest.fixture
def fit_frame(fit, tmp_path):
    def run(frame, *options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return fit(tmp_path / "table.csv", *options)

    return run


def normal_base(rows):
    """Three distinct classes in four columns, and the class of each row."""
    rng = np.random.default_rng(rows)
    labels = rng.integers(3, size=rows)
    means = np.array([[0, 0, 5, -4], [6, -5, 0, 1], [-5, 3, 9, 6]])
    return pd.DataFrame(np.round(means[labels] + rng.normal(size=(rows, 4)), 3), columns=list("abcd")), labels


def draw(shapes, rows):
    rng = np.random.default_rng(1)
    return pd.DataFrame({name: np.round(shape(rng, rows), 4) for name, shape in shapes.items()})


def agreement(result, labels):
    return adjusted_rand_score(labels, result.labels["class"])


@pytest.mark.parametrize("rows", [600, 100_000])
def test_unrelated_columns_buy_no_classes(fit_frame, rows):
    base, labels = normal_base(rows)
    result = fit_frame(base.join(draw(SHAPES, rows)))
    assert result.summary["k"] == 3
    assert agreement(result, labels) > 0.99


@pytest.mark.parametrize(
    ("shapes", "rows"), [(SHAPES, 600), (SHAPES, 100_000), (MORE_SHAPES, 600), (MORE_SHAPES, 20_000)]
)
def test_independent_columns_are_one_class(fit_frame, shapes, rows):
    assert fit_frame(draw(shapes, rows)).summary["k"] == 1


@pytest.mark.parametrize("objective", ["mixture", "partition"])
@pytest.mark.parametrize("rows", [100, 600, 30_000])
def test_two_groups_in_one_column_are_two_classes(fit_frame, rows, objective):
    rng = np.random.default_rng(rows)
    labels = rng.integers(2, size=rows)
    result = fit_frame(pd.DataFrame({"x": np.round(10 * labels + rng.normal(size=rows), 3)}), "--objective", objective)
    assert result.summary["k"] == 2
    assert agreement(result, labels) > 0.99


@pytest.mark.parametrize(("factor", "shift"), [(1, 1e9), (1e-9, 0), (1e9, 0)])
def test_units_do_not_change_the_partition(fit_frame, factor, shift):
    base, _ = normal_base(600)
    plain = fit_frame(base)
    changed = fit_frame(base * factor + shift)
    assert changed.labels["class"].equals(plain.labels["class"])
    assert changed.summary["bits"]["total"] == pytest.approx(plain.summary["bits"]["total"], rel=1e-4)


def test_ties_and_an_outlier_leave_every_class_a_spread(fit_frame, sortal, tmp_path):
    base, labels = normal_base(600)
    base["tied"] = np.array([1.5, 2.5, 4.25])[labels]
    base.loc[0, "tied"] = 1e12
    result = fit_frame(base, "--real", "tied")
    assert agreement(result, labels) > 0.99
    sortal("predict", result.folder / "model.json", tmp_path / "table.csv", "-o", tmp_path / "scores.csv")
    scores = pd.read_csv(tmp_path / "scores.csv")["log_likelihood"]
    assert np.isfinite(scores).all()
    assert scores.max() < 0


def test_a_spike_with_one_other_value_costs_about_a_flag(fit_frame):
    values = np.where(np.arange(1000) % 10 == 0, 2.5, 0)
    summary = fit_frame(pd.DataFrame({"x": values}), "--real", "x").summary
    entropy = -1000 * (0.1 * np.log2(0.1) + 0.9 * np.log2(0.9))
    assert summary["k"] == 1
    assert entropy < summary["bits"]["data"] < entropy + 25


def test_counts_find_their_classes(fit_frame):
    rng = np.random.default_rng(2)
    labels = rng.integers(3, size=3000)
    means = np.array([[1, 30, 8], [12, 3, 40], [45, 15, 0.5]])
    result = fit_frame(pd.DataFrame(rng.poisson(means[labels]), columns=list("abc")))
    assert result.summary["k"] == 3
    assert agreement(result, labels) > 0.99
    assert [column["code"] for column in json.loads((result.folder / "model.json").read_text())["columns"]] == [
        "poisson"
    ] * 3


def test_weights_equal_the_expanded_table(fit_frame):
    base, _ = normal_base(300)
    table = base.join(draw(SHAPES, 300))
    weights = np.resize([3, 1, 1, 0, 2], 300)
    table.loc[3, "a"] = 1e6
    weighted = fit_frame(table.assign(weight=weights), "--weights", "weight")
    expanded = fit_frame(table.loc[table.index.repeat(weights)])
    assert weighted.summary["bits"] == pytest.approx(expanded.summary["bits"], rel=1e-9)
    assert np.repeat(weighted.labels["class"].to_numpy(), weights).tolist() == expanded.labels["class"].tolist()


@pytest.mark.parametrize(("name", "rows"), [("gauss", 30_000), ("mixed", 20_000)])
def test_planted_classes_are_found(fit, plant, name, rows):
    table = plant(name, rows=rows)
    result = fit(table.csv)
    assert result.summary["k"] == table.classes
    assert agreement(result, table.labels) > table.best_ari - 0.01
