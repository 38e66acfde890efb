"""Means are in a column's own units, however long its tail."""

import io
import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def tails(plant, tmp_path_factory):
    """Three classes that lie well apart. Many cells are beyond 256 spreads, and one is far beyond."""
    planted = plant("survey", rows=1500, classes=3, categorical=30, concentration=0.2, missing=0.0)
    rng = np.random.default_rng(0)
    frame = pd.read_csv(planted.csv)
    frame["bytes"] = np.exp(rng.normal(3 * planted.labels, 3)).round(3)
    frame["change"] = (rng.standard_cauchy(1500) ** 3 + 5 * planted.labels).round(3)
    frame.loc[0, "change"] = 1e40
    frame["weight"] = rng.integers(1, 3, 1500)
    path = tmp_path_factory.mktemp("tails") / "table.csv"
    frame.to_csv(path, index=False)
    return frame, (path, "--weights", "weight", "--classes", 3, "--describe", "change", "--dependencies", "none")


def means_of(frame, labels, column):
    return (frame[column] * frame["weight"]).groupby(labels).sum() / frame["weight"].groupby(labels).sum()


def asked_means(sortal, model, table, column):
    return pd.read_csv(io.StringIO(sortal("ask", model, column, "--data", table, "--single-class").stdout))["mean"]


@pytest.mark.parametrize("objective", ["mixture", "partition"])
def test_class_means_are_those_of_the_rows(sortal, fit, tails, objective):
    frame, options = tails
    run = fit(*options, "--objective", objective)
    labels = run.labels["class"]
    for column in ("bytes", "change"):
        expected = means_of(frame, labels, column)[labels].to_numpy()
        assert asked_means(sortal, run.folder, options[0], column).to_numpy() == pytest.approx(expected, rel=1e-4)
    for found in json.loads(sortal("bootstrap", run.folder, options[0], "--resamples", 12, "--json").stdout)["classes"]:
        mean = found["profile"][-1]
        assert mean["estimate"] == pytest.approx(means_of(frame, labels, "bytes")[found["class"]], rel=1e-4)
        assert mean["low"] < mean["estimate"] < mean["high"]


def test_merged_classes_keep_their_means(sortal, fit, tails, tmp_path):
    frame, options = tails
    run = fit(*options)
    sortal("tree", run.folder, "--cut", 1, "-o", tmp_path / "one.json")
    mean = json.loads(sortal("ask", tmp_path / "one.json", "bytes", "--json").stdout)["mean"]
    # The merged class predicts by its parts, each of which counts half a row more than it holds.
    masses = frame["weight"].groupby(run.labels["class"]).sum() + 0.5
    assert mean == pytest.approx(np.average(means_of(frame, run.labels["class"], "bytes"), weights=masses), rel=1e-4)


def test_processes_agree_on_them(fit, mpi_fit, tails):
    shared, alone = mpi_fit(2, *tails[1], "--mpi", "rows"), fit(*tails[1])
    assert (shared.folder / "model.json").read_bytes() == (alone.folder / "model.json").read_bytes()
