"""The kind of the weights, and the anomaly score, through the Python package."""

import numpy as np
import pandas as pd
import pytest

import sortal


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(8 * rng.integers(2, size=(300, 1)), 1, (300, 3)).round(2), columns=list("xyz"))


def test_whole_weights_can_be_sampling_weights(table):
    weights = np.where(table["x"] > 4, 900, 100)
    model = sortal.Clusterer(weight_kind="sampling").fit(table, sample_weight=weights)
    assert sum(found["mass"] for found in model.summary_["classes"]) == pytest.approx(len(table))
    assert model.weights_[0] == pytest.approx(np.average(table["x"] > 4, weights=weights), abs=0.001)
    with pytest.raises(sortal.UsageError, match="weight_kind"):
        sortal.Clusterer(weight_kind="survey").fit(table, sample_weight=weights)


def test_assess_gives_the_anomaly(table):
    dirty = table.copy()
    dirty.loc[7, "y"] = 30
    assert sortal.Clusterer().fit(dirty).assess(dirty)["anomaly"].idxmax() == 7
