"""Pickles and saved estimators from every release open, and say what they said then."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from releases import recorded, unpack
from sortal import Clusterer, load

CASES = recorded("estimator.pickle")


@pytest.fixture(params=CASES)
def case(request, tmp_path):
    return unpack(*CASES[request.param], tmp_path)


def unpickled(case):
    return pickle.loads((case / "estimator.pickle").read_bytes())


def rows(case, name):
    frame = pd.read_csv(case / f"{name}.csv")
    return frame.to_numpy() if case.name.endswith("array") else frame


def assert_same_cells(frame, text):
    tables = (pd.read_csv(io.StringIO(csv)) for csv in (pd.DataFrame(frame).to_csv(index=False), text))
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize("opened", [unpickled, lambda case: load(case / "saved.json")], ids=["pickle", "saved"])
def test_answers_are_those_of_the_release(case, opened):
    estimator, X, said = opened(case), rows(case, "new"), json.loads((case / "answers.json").read_text())
    assert estimator.predict(X).tolist() == said["predict"]
    for method in ("predict_proba", "score_samples"):
        np.testing.assert_allclose(getattr(estimator, method)(X), said[method], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(estimator.ask(X, said["asked"]), said["ask"], rtol=1e-5, atol=1e-6)
    assert_same_cells(estimator.impute(X), said["impute"])
    assert_same_cells(estimator.sample(8)[0], said["sample"])


def test_a_pickle_keeps_its_fit_and_can_be_saved_again(case):
    estimator, X = unpickled(case), rows(case, "new")
    assert estimator.labels_.tolist() == json.loads((case / "answers.json").read_text())["labels"]
    assert "<html" in estimator.report().html
    assert estimator.summary_["k"] == len(estimator.linkage()) + 1 == estimator.profiles().shape[1] - 1
    assert type(estimator).__name__ in repr(estimator)
    estimator.save(case / "again.json")
    for again in (pickle.loads(pickle.dumps(estimator)), load(case / "again.json")):
        assert np.array_equal(again.predict(X), estimator.predict(X))


@pytest.mark.filterwarnings("ignore:The column 'id'")
@pytest.mark.parametrize("case", [name for name in CASES if "clusterer" in name], indirect=True)
def test_a_pickled_clusterer_is_merged_and_updated(case):
    estimator, X = unpickled(case), rows(case, "table")
    assert isinstance(estimator, Clusterer)
    assert estimator.merged(1).predict(X).tolist() == [0] * len(X)
    if estimator.average > 1:
        assert estimator.averaged_.score(X) == pytest.approx(estimator.score(X), rel=0.05)
    before = estimator.score(X)
    assert estimator.update(X).score(X) > before - 0.1
