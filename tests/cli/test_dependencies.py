"""Columns that depend on each other within a class: finding them, and predicting with them."""

import io
import itertools
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score


def save(folder, cells, name="table.csv"):
    frame = pd.DataFrame(cells).add_prefix("c")
    frame.to_csv(
        folder / name, index=False, float_format="%.4g" if np.array_equal(cells, np.round(cells), True) else "%.4f"
    )
    return folder / name


def plant_trees(rng, rows, columns, classes, values):
    """Each class copies every column but one from a parent, through a permutation, seven times in ten."""
    labels = rng.integers(classes, size=rows)
    cells = rng.integers(values, size=(rows, columns))
    arcs = []
    for k in range(classes):
        order = rng.permutation(columns)
        arcs.append(set())
        for place, child in enumerate(order[1:], 1):
            parent = order[rng.integers(place)]
            copied = (labels == k) & (rng.random(rows) < 0.7)
            cells[copied, child] = rng.permutation(values)[cells[copied, parent]]
            arcs[-1].add(frozenset((f"c{child}", f"c{parent}")))
    return cells.astype(float), labels, arcs


def plant_gaussians(rng, rows, columns, classes, shared):
    labels = rng.integers(classes, size=rows)
    mixings = rng.normal(size=(1 if shared else classes, columns, columns)) / columns**0.5 + 0.4 * np.eye(columns)
    noise = np.einsum("ri,rij->rj", rng.normal(size=(rows, columns)), mixings[labels % len(mixings)])
    return rng.normal(0, 3, (classes, columns))[labels] + noise, labels


def arcs_found(summary):
    links = summary["dependencies"]["links"]
    return [{frozenset(link["columns"]) for link in links if k + 1 in link["classes"]} for k in range(summary["k"])]


@pytest.fixture
def predict(sortal, tmp_path):
    def run(model, table):
        sortal("predict", model, table, "-o", tmp_path / "predicted.csv")
        return pd.read_csv(tmp_path / "predicted.csv")

    return run


@pytest.mark.parametrize(("values", "missing"), [(2, 0), (3, 0.03)])
def test_a_mixture_of_trees_gives_back_its_classes_and_arcs(fit, tmp_path, values, missing):
    rng = np.random.default_rng(values)
    cells, _, arcs = plant_trees(rng, 4000, 12, 3, values)
    cells[rng.random(cells.shape) < missing] = np.nan
    found = arcs_found(fit(save(tmp_path, cells), "--dependencies", "tree", "--effort", "quick").summary)
    assert len(found) == 3
    assert all(own in found for own in arcs)


@pytest.mark.parametrize("kind", ["tree", "maxent"])
def test_independent_columns_get_no_links(fit, planted, kind):
    summary = fit(planted.csv, "--dependencies", kind, "--effort", "quick").summary
    assert summary["k"] == planted.classes
    assert summary["dependencies"]["links"] == []


def test_maxent_finds_a_parity(fit, sortal, tmp_path):
    cells = np.random.default_rng(0).integers(2, size=(1500, 8))
    cells[:, 6] = cells[:, 1] ^ cells[:, 4]
    result = fit(save(tmp_path, cells), "--dependencies", "maxent", "--prior", "paper")
    assert result.summary["k"] == 1
    assert set().union(*arcs_found(result.summary)[0]) == {"c1", "c4", "c6"}
    drawn = pd.read_csv(io.StringIO(sortal("sample", result.folder, "--rows", 500).stdout))
    assert (drawn.c6 == drawn.c1 ^ drawn.c4).mean() > 0.98


def test_the_default_names_a_pair_that_it_takes_as_independent(fit, tmp_path):
    cells = np.random.default_rng(0).integers(4, size=(1500, 6))
    cells[:700, 5] = cells[:700, 2]
    result = fit(save(tmp_path, cells), "--classes", 1)
    first, second = result.summary["dependencies"]["remaining"][:2]
    assert first["columns"] == ["c2", "c5"]
    assert first["strength"] == pytest.approx(700 / 1500, abs=0.05)
    assert second["z"] < 4
    assert "c2 with c5" in result.stdout
    assert "<td>c2</td><td>c5</td>" in (result.folder / "report.html").read_text().replace(' class="name"', "")


@pytest.mark.parametrize("kind", ["tree", "maxent"])
def test_probabilities_sum_to_one_and_over_missing_cells(fit, predict, sortal, tmp_path, kind):
    cells, _, _ = plant_trees(np.random.default_rng(1), 3000, 5, 2, 3)
    table = save(tmp_path, cells)
    result = fit(table, "--dependencies", kind, "--effort", "quick")
    assert result.summary["dependencies"]["links"]
    assert predict(result.folder, table)[["class", "probability"]].equals(result.labels[["class", "probability"]])

    grid = np.array(list(itertools.product(range(3), repeat=5)), dtype=float)
    joint = np.exp(predict(result.folder, save(tmp_path, grid, "grid.csv")).log_likelihood.to_numpy()).reshape([3] * 5)
    assert joint.sum() == pytest.approx(1, abs=1e-4)
    partial = save(tmp_path, np.array([[1, np.nan, 0, np.nan, np.nan], [np.nan, 2, np.nan, np.nan, 1]]), "partial.csv")
    assert np.exp(predict(result.folder, partial).log_likelihood).tolist() == pytest.approx(
        [joint[1, :, 0].sum(), joint[:, 2, :, :, 1].sum()], rel=1e-4
    )

    filled = pd.read_csv(io.StringIO(sortal("impute", result.folder, partial).stdout))
    assert filled.c1[0] == joint[1, :, 0].sum(axis=(1, 2)).argmax()
    answers = pd.read_csv(io.StringIO(sortal("ask", result.folder, "c3", "--data", partial).stdout))
    expected = joint[1, :, 0].sum(axis=(0, 2))
    assert answers.iloc[0, -3:].tolist() == pytest.approx(expected / expected.sum(), abs=1e-4)


@pytest.mark.parametrize(("classes", "shared", "missing"), [(1, False, 0), (3, False, 0), (4, True, 0.05)])
def test_correlated_gaussians_give_their_classes_by_default(fit, sortal, tmp_path, classes, shared, missing):
    rng = np.random.default_rng(classes)
    cells, labels = plant_gaussians(rng, 2500, 4, classes, shared)
    cells[rng.random(cells.shape) < missing] = np.nan
    table = save(tmp_path, cells)
    result = fit(table)
    assert result.summary["k"] == classes
    assert result.summary["dependencies"]["covariance"] == ("shared" if shared else "by class")
    assert adjusted_rand_score(labels, result.labels["class"]) > 0.95
    assert json.loads(sortal("score", table, result.folder / "labels.csv").stdout)["bits"] == result.summary["bits"]
    assert fit(table, "--dependencies", "none", "--effort", "quick").summary["parts"] > classes


@pytest.mark.parametrize(("rows", "missing"), [(800, 0), (3000, 0.5), (40_000, 0)])
def test_one_correlated_pair_among_other_columns_is_one_class(fit, tmp_path, rows, missing):
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(rows, 5))
    cells[:, 1] += cells[:, 0]
    cells[rng.random(cells.shape) < missing] = np.nan
    summary = fit(save(tmp_path, cells)).summary
    assert summary["k"] == 1
    assert summary["dependencies"]["correlated"] == ["c0", "c1"]


def test_one_wild_value_does_not_hide_a_correlation(fit, tmp_path):
    rng = np.random.default_rng(8)
    cells = rng.normal(size=(2000, 1)) * 0.6**0.5 + rng.normal(size=(2000, 3)) * 0.4**0.5
    cells[rng.random(cells.shape) < 0.5] = np.nan
    cells[7, 0] = 1e12
    result = fit(save(tmp_path, cells))
    assert result.summary["dependencies"]["correlated"] == ["c0", "c1", "c2"]
    assert (result.labels["class"] > 1).sum() <= 1


def test_classes_too_rare_for_the_samples_are_found(fit, mpi_fit, tmp_path):
    rng = np.random.default_rng(1)
    cells, labels = plant_gaussians(rng, 100_000, 5, 2, True)
    for k in (2, 3):
        rows = rng.choice(len(cells), 25, replace=False)
        cells[rows], labels[rows] = plant_gaussians(rng, 25, 5, 1, True)[0] * 0.5 + 8 * (-1) ** k, k
    result = fit(table := save(tmp_path, cells))
    assert result.summary["k"] == 4 and result.summary["dependencies"]["correlated"]
    assert adjusted_rand_score(labels[labels > 1], result.labels["class"][labels > 1]) == 1
    assert mpi_fit(2, table, "--mpi", "rows").labels.equals(result.labels)


def test_a_time_limit_leaves_time_for_the_dependencies(mpi_fit, tmp_path):
    table = save(tmp_path, plant_trees(np.random.default_rng(0), 4000, 25, 3, 2)[0])
    summary = mpi_fit(2, table, "--dependencies=tree", "--effort=thorough", "--time-limit=1", "--mpi=rows").summary
    assert summary["stop_reason"] == "time limit" and summary["dependencies"]["links"]


def test_imputing_and_drawing_use_the_covariance(fit, predict, sortal, tmp_path):
    rng = np.random.default_rng(5)
    x = rng.normal(0, 2, 4000)
    cells = np.column_stack([x, 0.75 * x + rng.normal(0, 0.5, 4000)])
    model = fit(save(tmp_path, cells)).folder
    partial = save(tmp_path, np.array([[2.5, np.nan], [np.nan, 0.5]]), "partial.csv")
    assert pd.read_csv(io.StringIO(sortal("impute", model, partial).stdout)).c1[0] == pytest.approx(1.875, abs=0.05)
    margin = np.log(1e-4 / np.sqrt(2 * np.pi * 4)) - 2.5**2 / 8
    assert predict(model, partial).log_likelihood[0] == pytest.approx(margin, abs=0.05)
    drawn = pd.read_csv(io.StringIO(sortal("sample", model, "--rows", 4000).stdout))
    assert np.cov(drawn.c0, drawn.c1) == pytest.approx(np.cov(cells.T), rel=0.1)


def test_threads_change_nothing_with_dependencies(fit, tmp_path):
    rng = np.random.default_rng(3)
    categories, _, _ = plant_trees(rng, 3000, 6, 1, 2)
    numbers, _ = plant_gaussians(rng, 3000, 3, 2, False)
    frame = pd.concat(
        [pd.DataFrame(categories).astype(int).add_prefix("c"), pd.DataFrame(numbers).round(3).add_prefix("x")], axis=1
    )
    frame.to_csv(tmp_path / "both.csv", index=False)
    one, three = (
        fit(tmp_path / "both.csv", "--dependencies", "tree", "--effort", "quick", "--threads", n) for n in (1, 3)
    )
    assert one.summary["k"] == 2
    assert (one.folder / "model.json").read_text() == (three.folder / "model.json").read_text()


def test_an_averaged_model_predicts_by_the_mean_of_its_classifications(fit, predict, tmp_path):
    cells, _, _ = plant_trees(np.random.default_rng(2), 1500, 10, 3, 2)
    table = save(tmp_path, cells)
    options = ("--all-columns", "--effort", "quick")
    each = [np.exp(predict(fit(table, *options, "--seed", seed).folder, table).log_likelihood) for seed in (1, 2, 3)]
    averaged = predict(fit(table, *options, "--average", 3).folder / "averaged.json", table)
    assert not np.allclose(each[0], each[1], rtol=0.05)
    assert np.exp(averaged.log_likelihood).to_numpy() == pytest.approx(np.mean(each, axis=0), rel=0.01)


def test_measurements_of_real_things(fit, real_data, tmp_path):
    pd.read_csv(real_data("penguins.csv")).select_dtypes("number").to_csv(tmp_path / "penguins.csv", index=False)
    tables = {"iris": real_data("iris.csv"), "wine": real_data("wine.csv"), "penguins": tmp_path / "penguins.csv"}
    agreement = []
    for name, table in tables.items():
        result = fit(table)
        assert result.summary["k"] <= 5
        agreement.append(adjusted_rand_score(real_data(f"{name}.labels").read_text().split(), result.labels["class"]))
    assert np.mean(agreement) >= np.mean([0.57, 0.97, 0.82])  # mclust 6


def test_too_many_values_to_pair_are_refused(sortal, tmp_path):
    table = save(tmp_path, np.random.default_rng(0).integers(2, size=(30, 2100)))
    assert "at most 2048 values" in sortal("fit", table, "--dependencies", "tree", status=2).stderr
