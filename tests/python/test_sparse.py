"""SciPy's sparse matrices."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.metrics import adjusted_rand_score

import sortal
from bench.sparse_tables import documents, write_matrix

pytestmark = pytest.mark.filterwarnings("ignore::sortal.SortalWarning")
COUNTS, TOPICS = documents(600, 500, 6, words=12)


def test_every_form_gives_the_result_of_the_file(tmp_path):
    of_file = sortal.Clusterer().fit(write_matrix(tmp_path / "counts.mtx", COUNTS))
    assert adjusted_rand_score(TOPICS, of_file.labels_) > 0.9
    named = pd.DataFrame(COUNTS.toarray()).add_prefix("w")
    for X in (COUNTS, scipy.sparse.csc_matrix(COUNTS), COUNTS.todok(), COUNTS.astype("f4"), COUNTS.toarray(), named):
        model = pickle.loads(pickle.dumps(sortal.Clusterer().fit(X)))
        assert model.message_lengths_ == of_file.message_lengths_
        assert model.n_features_in_ == 500
        assert np.array_equal(model.predict(X), of_file.labels_)
    with pytest.raises(sortal.InputError, match="499 features"):
        of_file.predict(COUNTS[:, 1:])


def test_weights_and_labels_go_with_the_rows():
    weighted = sortal.Clusterer().fit(COUNTS, sample_weight=TOPICS < 3)
    assert weighted.n_classes_ == 3
    assert sortal.Classifier().fit(COUNTS[:400], TOPICS[:400]).score(COUNTS[400:], TOPICS[400:]) > 0.95


def test_a_negative_count_is_named():
    wrong = COUNTS.tolil()
    wrong[7, 9] = -1
    with pytest.raises(sortal.InputError, match=r"\[7, 9\]: -1 is a negative count"):
        sortal.Clusterer().fit(wrong)
