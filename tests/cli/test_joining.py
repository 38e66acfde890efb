"""Parts are joined into classes where the rows have no valley, and nowhere else."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score


def saved(folder, cells):
    pd.DataFrame(cells).round(3).add_prefix("c").to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


@pytest.fixture(scope="module")
def moons(tmp_path_factory):
    cells, labels = make_moons(3000, noise=0.06, random_state=4)
    return saved(tmp_path_factory.mktemp("moons"), cells), labels


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    """Three far groups of three blobs each. One blob is small."""
    rng = np.random.default_rng(2)
    labels = rng.choice(9, 2000, p=[0.01] + [0.99 / 8] * 8)
    corners = np.array([[0, 0], [1, 0], [0.5, 0.9]])
    cells = 100 * corners[labels // 3] + 10 * corners[labels % 3] + rng.normal(size=(2000, 2))
    return saved(tmp_path_factory.mktemp("nested"), cells), labels


def test_a_crescent_is_one_class_of_several_parts(fit, moons):
    result = fit(moons[0])
    assert result.summary["k"] == 2 and result.summary["parts"] > 4
    assert adjusted_rand_score(moons[1], result.labels["class"]) > 0.99
    assert (result.labels.groupby("part")["class"].nunique() == 1).all()
    parts = fit(moons[0], "--no-join").summary
    assert parts["k"] == result.summary["parts"] and parts["mixture_bits"] == result.summary["mixture_bits"]


def test_linked_rings_are_two_classes_in_three_dimensions(fit, tmp_path):
    rng = np.random.default_rng(5)
    labels, angle = rng.integers(2, size=2400), rng.uniform(0, 2 * np.pi, 2400)
    cells = np.c_[labels + np.cos(angle), labels * np.sin(angle), (1 - labels) * np.sin(angle)]
    result = fit(saved(tmp_path, cells + 0.1 * rng.normal(size=cells.shape)))
    assert result.summary["k"] == 2 and adjusted_rand_score(labels, result.labels["class"]) > 0.99


def test_threads_and_processes_join_alike(fit, mpi_fit, moons):
    alone = fit(moons[0], "--threads", 1, "--levels", 1).labels
    assert fit(moons[0], "--threads", 3, "--levels", 1).labels.equals(alone)
    assert mpi_fit(2, moons[0], "--mpi", "rows", "--levels", 1).labels.equals(alone)


def test_the_labels_of_a_joined_fit_score_as_it_said(fit, sortal, moons, tmp_path):
    result = fit(moons[0])
    result.labels.to_csv(tmp_path / "labels.csv", index=False)
    scored = json.loads(sortal("score", moons[0], tmp_path / "labels.csv").stdout)["bits"]["total"]
    assert scored == pytest.approx(result.summary["bits"]["total"])
    result.labels.assign(part=np.arange(3000) % 5 + 1).to_csv(tmp_path / "stale.csv", index=False)
    result.labels.drop(columns="part").to_csv(tmp_path / "classes.csv", index=False)
    stale, classes = (sortal("score", moons[0], tmp_path / name).stdout for name in ("stale.csv", "classes.csv"))
    assert stale == classes


@pytest.mark.parametrize("classes", [2, 3])
def test_normal_classes_that_overlap_stay_apart(fit, tmp_path, classes):
    rng = np.random.default_rng(classes)
    cells = rng.normal(size=(2400, 2))
    cells[:, 0] += 3.2 * rng.integers(classes, size=2400)
    summary = fit(saved(tmp_path, cells)).summary
    assert summary["k"] == summary["parts"] == classes


def test_a_continuum_of_categories_with_gaps_is_one_class(fit, tmp_path):
    rng = np.random.default_rng(3)
    trait = rng.normal(size=(3000, 1)) + 0.8 * rng.normal(size=(3000, 16))
    cells = np.array(list("abcde"))[np.digitize(trait, [-1.5, -0.5, 0.5, 1.5])]
    cells[rng.random(cells.shape) < 0.05] = ""
    summary = fit(saved(tmp_path, cells)).summary
    assert summary["k"] == 1 and summary["parts"] > 2


def test_levels_nest_and_find_the_groups(fit, nested):
    labels = fit(nested[0], "--levels", 1).labels
    assert adjusted_rand_score(nested[1], labels["class"]) == 1
    assert adjusted_rand_score(nested[1] // 3, labels["level_1"]) == 1
    labels = fit(nested[0], "--levels", 3).labels
    names = ["level_1", "level_2", "level_3", "class"]
    assert [labels[name].nunique() for name in names] == [2, 3, 5, 9]
    for coarse, fine in zip(names, names[1:], strict=False):
        assert (labels.groupby(fine)[coarse].nunique() == 1).all()


def test_a_saved_model_predicts_its_levels(sortal, fit, nested, tmp_path):
    fitted = fit(nested[0], "--levels", 2)
    sortal("predict", fitted.folder, nested[0], "-o", tmp_path / "predicted.csv")
    names = ["class", "level_1", "level_2"]
    assert pd.read_csv(tmp_path / "predicted.csv")[names].equals(fitted.labels[names])


def test_a_cap_joins_the_closest_classes(fit, nested):
    result = fit(nested[0], "--max-classes", 3)
    assert result.summary["parts"] == 9
    assert adjusted_rand_score(nested[1] // 3, result.labels["class"]) == 1


def test_a_small_class_goes_to_its_nearest(fit, nested):
    classes = fit(nested[0], "--min-share", 0.03).labels["class"]
    assert classes.nunique() == 8
    assert set(classes[nested[1] == 0]) <= set(classes[(nested[1] == 1) | (nested[1] == 2)])


@pytest.mark.parametrize("options", [("--min-share", 0.7), ("--min-share", 0.1, "--classes", 2), ("--levels", 17)])
def test_impossible_requests_are_refused(sortal, nested, options):
    assert options[0] in sortal("fit", nested[0], *options, status=2).stderr


def test_a_few_far_rows_are_not_taken_into_a_class(fit, tmp_path):
    cells, _ = make_moons(3000, noise=0.06, random_state=5)
    cells[:4] = 30 + np.random.default_rng(0).normal(scale=0.05, size=(4, 2))
    classes = fit(saved(tmp_path, cells)).labels["class"]
    assert not set(classes[:4]) & set(classes[4:])
