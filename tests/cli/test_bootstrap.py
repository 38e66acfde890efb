"""sortal bootstrap."""

import json

import numpy as np
import pandas as pd
import pytest


def bootstrap(sortal, *args):
    return json.loads(sortal("bootstrap", *args, "--json").stdout)["classes"]


@pytest.fixture(scope="module")
def distinct(plant):
    return plant("mixed", rows=600, classes=2, categorical=14, real=2, concentration=0.3, missing=0.0)


@pytest.mark.parametrize("objective", ["mixture", "partition"])
def test_distinct_classes_have_the_textbook_errors(sortal, fit, distinct, objective):
    run = fit(distinct.csv, "--objective", objective, "--classes", 2)
    table = pd.read_csv(distinct.csv)
    for found in bootstrap(sortal, run.folder, distinct.csv, "--resamples", 150):
        rows = table[run.labels["class"] == found["class"]]
        share = len(rows) / 600
        error = np.sqrt(share * (1 - share) / 600)
        assert found["share"]["standard_error"] == pytest.approx(error, rel=0.2)
        assert (found["share"]["low"], found["share"]["high"]) == pytest.approx(
            (share - 1.96 * error, share + 1.96 * error), abs=0.7 * error
        )
        assert found["stability"] > 0.99 and found["dissolved"] == 0
        ratios = []
        for trait in found["profile"]:
            cells = rows[trait["column"]] if trait["value"] is None else rows[trait["column"]] == trait["value"]
            assert trait["estimate"] == pytest.approx(cells.mean(), abs=0.005)
            if cells.std() > 0.2:
                ratios.append(trait["standard_error"] / cells.sem())
        assert np.mean(ratios) == pytest.approx(1, abs=0.06) and 0.75 < min(ratios) < max(ratios) < 1.25


def test_arcs_that_are_forced_on_a_ring_are_unstable(sortal, fit, tmp_path):
    rng = np.random.default_rng(0)
    points = np.exp(2j * np.pi * rng.random(1000)) * rng.normal(1, 0.1, 1000)
    pd.DataFrame({"x": points.real, "y": points.imag}).to_csv(tmp_path / "ring.csv", index=False)
    run = fit(tmp_path / "ring.csv", "--classes", 5)
    found = bootstrap(sortal, run.folder, tmp_path / "ring.csv", "--resamples", 20)
    stabilities = [one["stability"] for one in found]
    assert max(stabilities) < 0.97 and np.mean(stabilities) < 0.92


def test_copies_of_every_row_add_no_certainty(sortal, fit, distinct, tmp_path):
    pd.read_csv(distinct.csv).assign(copies=25).to_csv(tmp_path / "weighted.csv", index=False)
    run = fit(tmp_path / "weighted.csv", "--weights", "copies", "--classes", 2)
    share = bootstrap(sortal, run.folder, tmp_path / "weighted.csv", "--resamples", 50)[0]["share"]
    error = np.sqrt(share["estimate"] * (1 - share["estimate"]) / 600)
    assert share["standard_error"] == pytest.approx(error, rel=0.35)


def test_one_seed_gives_one_table(sortal, fit, distinct, tmp_path):
    options = (fit(distinct.csv).folder, distinct.csv, "--resamples", 6)
    classes = bootstrap(sortal, *options, "--threads", 1, "-o", tmp_path / "intervals.csv")
    assert classes == bootstrap(sortal, *options, "--threads", 2) != bootstrap(sortal, *options, "--seed", 2)
    table = pd.read_csv(tmp_path / "intervals.csv")
    assert table.query("figure == 'size'")["low"].tolist() == pytest.approx(
        [found["share"]["low"] for found in classes]
    )
    assert len(table) == sum(3 + len(found["profile"]) for found in classes)


def test_errors_name_the_remedy(sortal, fit, distinct, tmp_path):
    model = fit(distinct.csv).folder
    table = pd.read_csv(distinct.csv)
    table.iloc[[0, *range(599)]].to_csv(tmp_path / "other.csv", index=False)
    assert "give that table" in sortal("bootstrap", model, tmp_path / "other.csv", status=2).stderr
    assert "0.95" in sortal("bootstrap", model, distinct.csv, "--level", 95, status=2).stderr
    assert "--resamples" in sortal("bootstrap", model, distinct.csv, "--resamples", 1, status=2).stderr


@pytest.mark.parametrize("kind", ["covariance", "tree"])
def test_classes_with_dependencies_have_the_textbook_errors(sortal, fit, tmp_path, kind):
    """Two long clouds lie side by side, so that only their covariance parts them."""
    rng = np.random.default_rng(0)
    second, along, letters = rng.random(500) < 0.3, rng.normal(0, 5, 500), rng.choice(list("abc"), 500)
    table = pd.DataFrame({"x": along + rng.normal(0, 0.2, 500), "y": along + 3 * second}).round(3)
    if kind == "tree":
        table = table.assign(first=letters, second=np.where(second, "a", np.where(along > 9, "b", letters)))
    table.to_csv(tmp_path / "table.csv", index=False)
    run = fit(tmp_path / "table.csv", "--dependencies", kind, "--classes", 2)
    assert run.summary["dependencies"]["correlated"] and bool(run.summary["dependencies"]["links"]) == (kind == "tree")
    found = bootstrap(sortal, run.folder, tmp_path / "table.csv", "--resamples", 30)[1]
    assert found["share"]["estimate"] == pytest.approx(second.mean(), abs=0.003)
    assert found["share"]["standard_error"] == pytest.approx(np.sqrt(0.3 * 0.7 / 500), rel=0.35)
    assert found["profile"][0]["standard_error"] == pytest.approx(table["x"][second].sem(), rel=0.35)
    assert found["stability"] > 0.98
