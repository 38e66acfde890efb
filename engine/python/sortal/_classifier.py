"""Learning classes that the user gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d

from sortal import _core
from sortal._estimator import Estimator
from sortal._naming import Naming, classes_from_names, naming_of
from sortal._parameters import threads_of
from sortal._progress import progress_hook
from sortal._values import name_of


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    """Learns the classes that some or all rows are labelled with, and assigns the other rows.

    Parameters
    ----------
    new_classes : Whether rows without a label may form classes of their own, named "new 1", "new 2", ...

    The others are those of `Clusterer`, from `effort` on.

    Attributes
    ----------
    classes_ : The labels, in the order of the columns of `predict_proba`.
    labels_ : Each row's class. A labelled row keeps its label.

    The others are those of `Clusterer`. `summary_["learning"]` holds the leave-one-out accuracy.
    """

    new_classes: bool = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Classifier":
        """`y` is a label for each row, or the name of a column. None and NaN stand for no label."""
        if y is None:
            raise _core.UsageError("Classifier requires y to be passed, but the target y is None")
        options, threads, hook = (
            self._fit_options("learn"),
            threads_of(self.n_jobs),
            progress_hook(self.verbose),
        )
        table = self._training_table(X, sample_weight)
        column, labels = y, np.array([])
        if not isinstance(y, str):
            codes, labels = encoded(y)
            marks = pd.Categorical.from_codes(codes, [f"#{code:05}" for code in range(len(labels))])
            column = table.append(
                y.name if isinstance(getattr(y, "name", None), str) and y.name else "class", marks, "y"
            )
        names = [name_of(label) for label in labels]
        if len(set(names)) < len(names):
            raise _core.InputError("`y` mixes numbers with the same numbers as text; give it one type")
        given = _core.Supervision(column, bool(self.new_classes), names)
        fitted = _core.learn(table.input, given, options, threads, hook)
        naming = naming_of(table, fitted[0])
        self._record(fitted, naming, labels_named(fitted[0].class_names(), names, labels) if names else None)
        return self

    def _adopt(self, model: _core.Model, naming: Naming, classes: np.ndarray | None = None) -> None:
        self.classes_ = classes_from_names(model, naming) if classes is None else classes
        super()._adopt(model, naming, self.classes_)


def encoded(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels, and each row's place among them or -1."""
    if isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
        y = np.array(y, dtype=object)  # NumPy would turn NaN into text.
    codes, distinct = pd.factorize(y if isinstance(y, pd.Series) else column_or_1d(y, warn=True))
    labels = np.asarray(distinct)
    if labels.dtype == object:
        labels = pd.Series(labels, dtype=object).infer_objects().to_numpy()
    if labels.dtype.kind == "f" and not (np.isfinite(labels).all() and (labels % 1 == 0).all()):
        raise _core.InputError("Unknown label type: `y` holds continuous numbers, where it needs classes")
    order = np.argsort(labels.astype(str) if labels.dtype == object else labels)
    return np.append(np.argsort(order), -1)[codes], labels[order]


def labels_named(class_names: list[str], names: list[str], labels: np.ndarray) -> np.ndarray:
    """The model may lack a label whose rows have no weight, and may have new classes."""
    places = {name: place for place, name in enumerate(names)}
    if all(name in places for name in class_names):
        return labels[[places[name] for name in class_names]]
    return np.array([labels[places[name]] if name in places else name for name in class_names], dtype=object)
