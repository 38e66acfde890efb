"""What a fitted Clusterer and a fitted Classifier can both do."""

import json
import os
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.exceptions import NotFittedError

from sortal import _core
from sortal._decision import planned_rows
from sortal._filling import editable, filled_copy
from sortal._messages import warn
from sortal._naming import Naming, match_by_label
from sortal._parameters import Parameters, RandomState, seed_of, threads_of
from sortal._report import Report
from sortal._saving import labels_to_json
from sortal._tables import Column, CsvFile, Path, Table, as_table, numbered
from sortal._values import decoded, typed_values, values_of

# Up to this many rows the reader starts no threads, so there is no call to count the processors.
FEW_ROWS = 1024


def features_of(model: _core.Model) -> list[str]:
    """A sparse column stands for those of its matrix. If they have names, it knows only those that are in use."""
    columns = [column for column in model.columns() if column.feature]
    if not columns or not (matrix := columns[-1]).width:
        return [column.name for column in columns]
    return numbered(matrix.width) if all(name.isdigit() for name in matrix.values) else []


class Estimates(NamedTuple):
    row_labels: pd.Index | None
    places: np.ndarray  # Of each row's class, among the model's.
    probability: np.ndarray
    log_likelihood: np.ndarray
    new_class_probability: np.ndarray
    anomaly: np.ndarray
    memberships: np.ndarray


class Estimator(Parameters):
    """The base of Clusterer and Classifier."""

    n_classes_: int
    class_names_: list[str]
    weights_: np.ndarray
    n_features_in_: int
    feature_names_in_: np.ndarray
    labels_: np.ndarray
    parts_: np.ndarray
    levels_: np.ndarray
    probabilities_: np.ndarray
    message_lengths_: dict[str, float]
    summary_: dict[str, Any]
    _naming = Naming()  # A pickle of version 0.1 has none of its own.

    @property
    def n_parts_(self) -> int:
        """The components of the mixture, of which each class has one or more."""
        return self._fitted().parts()

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class."""
        places = self._estimate(X).places
        return self._classes[places]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each class, with the shape (rows, n_classes_)."""
        return self._estimate(X, memberships=True).memberships.reshape(-1, self.n_classes_)

    def score_samples(self, X: Any) -> np.ndarray:
        """The log of the probability of each row's filled cells, in nats."""
        return self._estimate(X).log_likelihood

    def assess(self, X: Any) -> pd.DataFrame:
        """For each row: its class and probability, log-likelihood, probability of a new class, and `anomaly`."""
        found = self._estimate(X)
        names = ("probability", "log_likelihood", "new_class_probability", "anomaly")
        figures = {name: getattr(found, name) for name in names}
        return pd.DataFrame({"class": self._classes[found.places], **figures}, index=found.row_labels)

    def ask(self, X: Any, column: Column) -> pd.DataFrame:
        """The distribution of one column, given the other cells of each row.

        That is the probability of each value of a categorical column, or the mean and quantiles of a numeric one.
        """
        table = self._new_rows(X)
        name = column if isinstance(column, str) else self._features[column]
        place, headings, answers, notes = self._model.ask(table.input, name, self._threads(table))
        warn(self._naming.explained(notes))
        asked = self._model.columns()[place]
        labels = headings
        if asked.type == "categorical":
            labels = (
                typed_values(values_of(asked), asked.name in self._naming.texts).tolist()
                + headings[len(values_of(asked)) :]
            )
        columns = pd.Index(labels, name=self._naming.labels.get(asked.name, asked.name))
        return pd.DataFrame(answers.reshape(-1, len(headings)), table.index, columns, copy=False)

    def impute(self, X: Any, *, draw: bool = False, random_state: RandomState = None) -> Any:
        """A copy of a table in memory with its missing cells filled: a frame, Arrow table or array, as X is.

        Each cell gets its best guess. With `draw`, each row gets one draw from the joint distribution of its cells.
        """
        if isinstance(X, str | os.PathLike | CsvFile):
            raise TypeError("impute takes a table in memory; read the file first, or run `sortal impute` on it")
        if issparse(X):
            raise TypeError("impute fills a dense table; give X.toarray()")
        X = editable(X)
        table = self._new_rows(X)
        seed = seed_of(random_state) if draw else None
        cells, notes = self._model.impute(table.input, seed, self._threads(table))
        warn(self._naming.explained(notes))
        return filled_copy(X, table.columns.names if table.columns else [], self._model.columns(), cells)

    def sample(
        self, n_samples: int = 1, *, only_class: Any = None, random_state: RandomState = None
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """Rows drawn from the model, and their classes. Without a `random_state`, the estimator's own is used."""
        model = self._fitted()
        if n_samples < 0:
            raise _core.UsageError(f"`n_samples` is a number from 0 up, not {n_samples}")
        seed = seed_of(self.random_state if random_state is None else random_state)
        place = None if only_class is None else self._place_of(only_class)
        places, values = model.sample(n_samples, seed, place, threads_of(self.n_jobs))
        columns = [column for column in model.columns() if column.modelled]
        by_column = zip(columns, values.reshape(len(columns), n_samples), strict=True)
        cells = {
            self._label_of(column.name): decoded(column, own, column.name in self._naming.texts)
            for column, own in by_column
        }
        return pd.DataFrame(cells, index=pd.RangeIndex(n_samples)), self._classes[places]

    def profiles(self) -> pd.DataFrame:
        """For each class, and "overall": the share of each value of a categorical column, or a numeric one's mean."""
        lines = self._fitted().profiles()
        keys = [(self._label_of(column), "mean" if value is None else value) for column, value, _, _ in lines]
        return pd.DataFrame(
            [[*in_class, overall] for _, _, in_class, overall in lines],
            pd.MultiIndex.from_tuples(keys, names=["column", "value"]),
            [*self._classes.tolist(), "overall"],
        )

    def hierarchy(self) -> pd.DataFrame:
        """Classes of classes: for each class, its group at each level above. It has no columns if there is no level."""
        levels = self._fitted().hierarchy(seed_of(self.random_state))
        frame = pd.DataFrame(dict(enumerate(levels, 2)), index=pd.Index(self._classes, name="class"))
        return frame.rename_axis(columns="level")

    def linkage(self) -> np.ndarray:
        """The tree that merges classes two at a time, as SciPy's linkage matrix. Heights are the bits lost so far."""
        matrix = np.array(self._fitted().merges(), dtype=float).reshape(-1, 4)
        matrix[:, 2] = np.cumsum(np.maximum(matrix[:, 2], 0))
        return matrix

    def decide(self, X: Any, utilities: pd.DataFrame | Path, costs: Any = None, *, depth: int = 1) -> pd.DataFrame:
        """For each row: the best action now, and which missing cell is worth measuring first.

        `utilities` has a row for each action and a column for each class, or "other". `costs` maps the names of the
        columns that can be measured to their costs. Either may be the path of a file for `sortal decide`.
        """
        table = self._new_rows(X)
        classes = dict(zip(self._classes.tolist(), self.class_names_, strict=True))
        frame = planned_rows(
            self._model, table, classes, self._naming.labels, utilities, costs, depth, self._threads(table)
        )
        return frame.assign(**{"class": self._classes[frame["class"]]})

    def report(self) -> Report:
        """The fit's summary and page. A notebook shows the page."""
        self._fitted()
        if self._report is None:
            raise _core.UsageError("only a fit has this to say, and this model was loaded, merged or averaged")
        return self._report

    def save(self, path: Path) -> None:
        """Write the model as JSON, for `sortal.load` and the command line."""
        model = self._fitted()
        by_default = typed_values(self.class_names_) if model.supervised() else self._classes
        _core.save(model, os.fspath(path), labels_to_json(self._naming, self._classes, by_default))

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _fitted(self) -> _core.Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")
        return self._model

    def _adopt(self, model: _core.Model, naming: Naming, classes: np.ndarray | None = None) -> None:
        """`classes` are what `predict` calls the model's classes. Unless given, they are their places."""
        self._model, self._naming = model, naming
        self._report: Report | None = None
        self.class_names_ = model.class_names()
        self.n_classes_ = len(self.class_names_)
        self._classes = np.arange(self.n_classes_) if classes is None else classes
        self.weights_ = np.array(model.class_shares())
        self._features = features_of(model)
        self.n_features_in_ = len(self._features) or sum(column.width for column in model.columns())
        self._named = bool(naming.labels) or self._features != numbered(self.n_features_in_)
        self.__dict__.pop("feature_names_in_", None)
        if self._features and self._named and all(isinstance(label, str) for label in naming.labels.values()):
            self.feature_names_in_ = np.array(self._features, dtype=object)

    def _record(self, fitted: "_core._Fitted", naming: Naming, classes: np.ndarray | None = None) -> None:
        model, places, parts, self.probabilities_, summary, text, html, levels, _ = fitted
        self._adopt(model, naming, classes)
        self.labels_ = self._classes[places]
        self.parts_ = parts.astype(np.intp)
        self.levels_ = np.array(levels, dtype=np.intp).reshape(len(levels), model.parts()).T[self.parts_]
        self._report = Report(text, html)
        self.summary_ = json.loads(summary)
        wholes = {name: self.summary_[f"{name}_bits"] for name in ("mixture", "one_class", "paper")}
        self.message_lengths_ = self.summary_["bits"] | wholes
        warn(self.summary_["notes"], depth=2)

    def _label_of(self, name: str) -> Any:
        return self._naming.labels.get(name, name) if self._named or not name.isdigit() else int(name) - 1

    def _place_of(self, label: Any) -> int:
        classes = self._classes.tolist()
        if label not in classes:
            raise _core.UsageError(f"there is no class {label!r}; the classes are {self._classes}")
        return classes.index(label)

    def _threads(self, table: Table) -> int:
        return 1 if table.rows is not None and table.rows <= FEW_ROWS else threads_of(self.n_jobs)

    def _new_rows(self, X: Any) -> Table:
        """Columns meet the model's by label if both have labels, and otherwise by position."""
        self._fitted()
        table = as_table(X)
        if self._match_by_label(table) or table.columns is None:
            return table
        if self.n_features_in_ and not self._features:
            raise _core.InputError("the model's matrix has named columns, so give a frame or a file with their names")
        if table.width != self.n_features_in_:
            raise _core.InputError(
                f"X has {table.width} features, but {type(self).__name__} is expecting {self.n_features_in_} features "
                "as input. Without names on both sides, columns are matched by position"
            )
        if (table.named or self._named) and not table.sparse:
            table.columns.names = self._features
        return table

    def _match_by_label(self, table: Table) -> bool:
        return match_by_label(table, self._features, self._named, self._naming)

    def _estimate(self, X: Any, memberships: bool = False) -> Estimates:
        table = self._new_rows(X)
        found = self._model.predict(table.input, memberships, self._threads(table))
        warn(self._naming.explained(found[-1]), depth=2)
        return Estimates(table.index, *found[:-1])
