import ast
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from sortal import Classifier, Clusterer, UsageError, _core

pytestmark = pytest.mark.filterwarnings("ignore::sortal.SortalWarning")


def checks_for_classifiers_alone(estimator):
    reason = "scikit-learn 1.9 reads the classifier's tags of whatever has predict_proba"
    names = ("check_estimator_sparse_array", "check_estimator_sparse_matrix")
    return dict.fromkeys(names, reason) if isinstance(estimator, Clusterer) else {}


@parametrize_with_checks(
    [Clusterer(n_jobs=1), Classifier(n_jobs=1)], expected_failed_checks=checks_for_classifiers_alone
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_grid_search_over_a_pipeline_prefers_classes_to_none(penguins):
    columns = make_column_transformer(("drop", "year"), remainder="passthrough").set_output(transform="pandas")
    grid = {"clusterer__n_classes": [1, 3]}
    search = GridSearchCV(make_pipeline(columns, Clusterer()), grid, cv=KFold(2, shuffle=True, random_state=0))
    assert search.fit(penguins).best_params_ == {"clusterer__n_classes": 3}
    assert set(search.predict(penguins)) == {0, 1, 2}


def test_a_classifier_is_cross_validated_on_text_and_missing_cells(penguins):
    assert cross_val_score(Classifier(), penguins.drop(columns="species"), penguins["species"], cv=3).mean() > 0.94


def test_a_pickle_keeps_the_model_and_the_fit(model, penguins):
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.predict_proba(penguins), model.predict_proba(penguins))
    assert np.array_equal(copy.labels_, model.labels_)
    assert copy.report() == model.report()
    assert not hasattr(clone(model), "labels_")


@pytest.mark.parametrize(
    "parameters, complaint",
    [
        ({"n_classes": 0}, "`n_classes` takes a number from 1"),
        ({"n_classes": -1}, "`n_classes` cannot be -1"),
        ({"n_classes": 5, "max_classes": 2}, "`n_classes` 5 .* `max_classes` 2"),
        ({"effort": "hard"}, "quick"),
        ({"strategy": "magic"}, "auto"),
        ({"n_jobs": 0}, "`n_jobs`"),
        ({"random_state": -1}, "`random_state`"),
        ({"time_limit": 0}, "`time_limit`"),
        ({"ignore": "--real"}, "`ignore`: there is no column .--real"),
        ({"real": 8}, "no column at position 8"),
    ],
)
def test_a_bad_parameter_is_named_as_python_spells_it(penguins, parameters, complaint):
    with pytest.raises(UsageError, match=complaint):
        Clusterer(**parameters).fit(penguins)


def test_the_stubs_name_all_that_the_module_has():
    def declared(body):
        nodes = {getattr(node, "name", None) or node.target.id: node for node in body if not is_other(node)}
        return {name: node for name, node in nodes.items() if not name.startswith("_")}

    def is_other(node):
        return not isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AnnAssign)

    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    stubs = declared(ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text()).body)
    assert set(stubs) == public(_core)
    for name, node in stubs.items():
        if isinstance(node, ast.ClassDef):
            assert set(declared(node.body)) == public(getattr(_core, name)), name
