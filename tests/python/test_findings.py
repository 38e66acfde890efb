"""Covariates, outcomes and maximum likelihood."""

import pickle

import numpy as np
import pytest

from bench import surveys
from sortal import Clusterer, UsageError


@pytest.fixture(scope="module")
def survey():
    return surveys.draw_survey(np.random.default_rng(1), 1500)


@pytest.fixture(scope="module")
def model(survey):
    return Clusterer(3, covariates=["x", 11], outcomes=["score", "passed"], starts=4, effort="quick").fit(survey)


def test_the_tables_hold_what_was_planted(model):
    found = model.coefficients()
    assert list(zip(found["column"], found["value"], strict=True)) == surveys.TERMS * 2
    assert found["class"].tolist() == [1] * 4 + [2] * 4
    assert np.all(abs(found["coefficient"] - surveys.COEFFICIENTS[1:].ravel()) < 3 * found["standard_error"])
    means = model.outcome_estimates().query("column == 'score'")
    assert np.all(abs(means["mean"] - surveys.MEANS) < 3 * means["standard_error"])
    np.testing.assert_allclose(model.estimates().query("figure == 'size'")["estimate"], model.weights_)
    assert model.tests()["degrees_of_freedom"].tolist() == [2, 4, 2, 2]
    np.testing.assert_allclose(model.classification().groupby("label")["average_probability"].sum(), 1)


def test_predictions_and_the_table_over_k_are_of_the_same_model(model, survey):
    again = pickle.loads(pickle.dumps(model))
    assert np.array_equal(again.predict(survey), model.labels_)
    assert again.score_samples(survey).sum() == pytest.approx(model.log_likelihood_, abs=0.01)
    table = model.criteria(survey, 3, ratio_test=3)
    assert table.loc[3, ["log_likelihood", "ratio_p_value"]].tolist() == [model.log_likelihood_, 0.25]


def test_a_plain_fit_says_what_it_lacks(survey):
    plain = Clusterer(2, effort="quick").fit(survey.head(100))
    assert not hasattr(plain, "log_likelihood_")
    with pytest.raises(UsageError, match="`covariates`"):
        plain.coefficients()
    with pytest.raises(UsageError, match="`n_classes`"):
        Clusterer(estimate="ml").fit(survey)
