"""Finding classes."""

import json
from dataclasses import dataclass, field
from itertools import combinations
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin, clone

from sortal import _core
from sortal._findings import Findings
from sortal._messages import assign
from sortal._naming import naming_of
from sortal._parameters import Columns, seed_of, threads_of
from sortal._progress import progress_hook
from sortal._tables import Table, as_table, listed

MOST_CLASSES = 16384
DEFAULT_STARTS = 40
BOOTSTRAP_COLUMNS = ["class", "figure", "column", "value", "estimate", "standard_error", "low", "high"]


def ends_of(n_classes: int | range) -> tuple[int, int]:
    numbers = range(n_classes, n_classes + 1) if isinstance(n_classes, Integral) else n_classes
    if not isinstance(numbers, range) or numbers.step != 1 or not 1 <= numbers.start < numbers.stop:
        raise _core.UsageError(f"`n_classes` is a number from 1 up, or a range such as range(2, 7); not {n_classes!r}")
    return numbers.start, numbers[-1]


@dataclass(kw_only=True, eq=False, repr=False)
class Clusterer(ClusterMixin, Findings):
    """Finds the classes in a table, and how many there are.

    A table is a pandas or polars frame, an Arrow table, a NumPy array or the path of a delimited file. Text,
    categories and missing cells need no preparation. Columns are given by name, or by position from 0.

    Parameters
    ----------
    n_classes : Find exactly this many classes. By default the search chooses.
    max_classes : Find at most this many.
    objective : "mixture", where rows may be shared between classes, or "partition".
    strategy : The search strategy, as in `sortal fit --strategy`.
    dependencies : Within a class: "none"; "covariance", among real columns; or that and "tree" or "maxent", among
        categorical columns.
    no_join : Make every part of the mixture a class of its own.
    min_share : Join each class with less than this share of the rows to its nearest.
    levels : How many coarser groupings of the classes to give in `levels_`.
    average : Above 1, `averaged_` predicts by the mean of this many classifications.
    estimate : "mml", or "ml" for maximum likelihood with standard errors. That needs `n_classes`.
    covariates : Columns that predict the class, in a multinomial logit. They imply "ml".
    outcomes : Columns to compare between the classes, corrected for errors of classification.
    variances : Of numeric columns: "EEI", "VVI", "EEE" or "VVV". It implies "ml".
    starts : Random starts of EM under "ml"; by default 40.
    effort : "quick", "normal" or "thorough".
    time_limit : End the search after this many seconds.
    all_columns : Code every column by class, with no background columns.
    prior : For categorical columns: "learned" from the table, or "paper", which is the paper's equation 10.
    categorical, real, count : Columns of these types. The rest are found from their cells. `categorical` may be "all".
    ordinal : Columns of categories that have an order, which is that of their numbers.
    counts_of : Columns that are counts out of each row's total, such as of words or genes.
    lists : Columns that list choices, such as "a;c;d", to become one column for each choice.
    ignore : Columns to leave out.
    describe : Columns to describe for each class, without letting them shape the classes.
    id_column : The column that names each row.
    precision : For numeric columns, the step to which they were measured.
    missing : What means missing besides a blank, None and NaN, in place of "NA", "N/A", "NaN" and "?".
    missing_as_value : Treat missing as one more value of each categorical column.
    weight_kind : What `sample_weight` holds: "sampling" or "frequency". By default, sampling unless all are whole.
    store : Hold a matrix or an alignment as one "sparse" column, or as "plain" ones. By default, as suits it.
    quote_rows : Let the report, and so a pickle, hold the IDs and cells of the rows that it lists.
    random_state : One seed gives one result, the same as the command line's.
    n_jobs : Threads; by default all that the process may use. The result does not depend on it.
    verbose : True prints progress. A function is called with each `Progress`.

    Attributes
    ----------
    labels_, probabilities_ : Each row's class, numbered from 0 by size, and its probability.
    n_classes_, weights_ : The number of classes, and each one's share of the table.
    parts_, n_parts_ : Each row's part, numbered from 0, and their number. A class is one or more parts of the mixture.
    levels_ : For each row and level, from the coarsest: its group, numbered from 0.
    class_names_ : What the report and the command line call the classes: "1", "2", ...
    message_lengths_ : In bits: the parts and the total for `labels_`, and "mixture", "one_class" and "paper".
    summary_ : The content of the command line's summary.json.
    log_likelihood_ : Of a fit by maximum likelihood.
    averaged_ : With `average`, a Clusterer that holds the classes of all the classifications. Otherwise None.
    """

    n_classes: int | None = field(default=None, kw_only=False)
    max_classes: int | None = None
    objective: Literal["mixture", "partition"] = "mixture"
    strategy: str = "auto"
    dependencies: Literal["none", "covariance", "tree", "maxent"] = "covariance"
    no_join: bool = False
    min_share: float | None = None
    levels: int = 0
    average: int = 1
    estimate: Literal["mml", "ml"] | None = None
    covariates: Columns = None
    outcomes: Columns = None
    variances: Literal["EEI", "VVI", "EEE", "VVV"] | None = None
    starts: int | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "Clusterer":
        """Find the classes. `sample_weight` is a number for each row, or the name of a column. `y` is not used."""
        table = self._training_table(X, sample_weight)
        options, threads, hook = self._fit_options("fit", table), threads_of(self.n_jobs), progress_hook(self.verbose)
        fitted = _core.cluster(table.input, options, threads, hook)
        self._record(fitted, naming_of(table, fitted[0]))
        return self._note_average(fitted[-1])

    def update(self, X: Any, sample_weight: Any = None) -> "Clusterer":
        """Fit the earlier rows and new ones, all in X, from the present classes. These keep their `class_names_`."""
        model = self._fitted()
        table = self._earlier_table(X, sample_weight)
        options, threads = self._fit_options("update", table), threads_of(self.n_jobs)
        fitted = _core.update(model, table.input, options, threads, progress_hook(self.verbose))
        self._record(fitted, naming_of(table, fitted[0]))
        return self._note_average(fitted[-1])

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log-likelihood of the rows, in nats. Higher is better."""
        return float(np.average(self.score_samples(X), weights=sample_weight))

    def merged(self, n_classes: int) -> "Clusterer":
        """A model with fewer classes: this one after the first merges of `linkage`."""
        model = self._fitted()
        if not 1 <= n_classes <= self.n_classes_:
            raise _core.UsageError(f"`n_classes` is a number from 1 to {self.n_classes_}, not {n_classes}")
        return self._with_model(model.merged(n_classes))

    def dependent_pairs(self) -> pd.DataFrame:
        """Pairs of columns that depend on each other within classes, by `kind`.

        The model holds those that are "correlated" or "linked", in the `classes` listed. It does not explain those that
        are "remaining", which have a `strength` and a `z` against chance.
        """
        self.report()
        found = self.summary_["dependencies"]
        places = {name: place for place, name in enumerate(self.class_names_)}
        pairs: list[tuple[Any, ...]]
        pairs = [("correlated", *pair, list(places.values())) for pair in combinations(found["correlated"], 2)]
        pairs += [("linked", *link["columns"], [places[str(k)] for k in link["classes"]]) for link in found["links"]]
        rows = [(*pair, np.nan, np.nan) for pair in pairs]
        rows += [("remaining", *pair["columns"], [], pair["strength"], pair["z"]) for pair in found["remaining"]]
        frame = pd.DataFrame(rows, columns=["kind", "first", "second", "classes", "strength", "z"])
        return frame.assign(first=frame["first"].map(self._label_of), second=frame["second"].map(self._label_of))

    def message_length(self, X: Any, labels: Any, sample_weight: Any = None) -> float:
        """The bits that any partition of the rows takes, whoever made it. It needs no fit."""
        codes, classes = pd.factorize(np.asarray(labels))
        if np.any(codes < 0) or len(classes) > MOST_CLASSES:
            raise _core.InputError(f"every row needs a label, and at most {MOST_CLASSES:,} may differ")
        table = self._training_table(X, sample_weight)
        rows = table.input
        rows.reading.describe += [table.refer_to(one) for one in listed(self.covariates) + listed(self.outcomes)]
        return _core.partition_bits(rows, codes.astype(np.uint16), self._fit_options("score"), threads_of(self.n_jobs))

    def criteria(
        self,
        X: Any,
        n_classes: int | range | None = None,
        sample_weight: Any = None,
        *,
        starts: int | None = None,
        ratio_test: int = 0,
    ) -> pd.DataFrame:
        """Log-likelihood, AIC, BIC, entropy and message lengths for each number of classes. It needs no fit.

        `n_classes` is one number or a range, by default from 1 to two more than a fit finds. `starts` are random starts
        of EM for each number. `ratio_test` is how many tables to draw for the bootstrap likelihood-ratio test of each
        number against one fewer, such as 99. The models are those of `estimate="ml"`.
        """
        fewest, most = (1, 0) if n_classes is None else ends_of(n_classes)
        starts = next(number for number in (starts, self.starts, DEFAULT_STARTS) if number is not None)
        for name, number in (("starts", starts), ("ratio_test", ratio_test)):
            if not isinstance(number, Integral) or number < 0:
                raise _core.UsageError(f"`{name}` is a number from 0 up, not {number!r}")
        table = self._training_table(X, sample_weight)
        options, threads = self._fit_options("criteria", table), threads_of(self.n_jobs)
        lines = json.loads(_core.criteria(table.input, fewest, most, starts, ratio_test, options, threads))
        filled = [{key: np.nan if cell is None else cell for key, cell in line.items()} for line in lines]
        return pd.DataFrame(filled).set_index("k")

    def bootstrap(
        self, X: Any, resamples: int = 200, sample_weight: Any = None, *, level: float = 0.95, effort: str = "quick"
    ) -> pd.DataFrame:
        """Intervals for each class's size and profile, and its stability. X and the weights are those of the fit.

        `figure` is "size", "stability", "dissolved", or a column's "share" of a value or its "mean". `effort` is that
        of the search on each resample.
        """
        model, resampling = self._fitted(), _core.Resampling()
        assign(
            resampling, {"resamples": resamples, "level": level, "effort": effort, "seed": seed_of(self.random_state)}
        )
        rows = self._earlier_table(X, sample_weight).input
        lines = _core.bootstrap(model, rows, resampling, threads_of(self.n_jobs))
        frame = pd.DataFrame(lines, columns=BOOTSTRAP_COLUMNS)
        labels = {name: self._label_of(name) for name in self._features}
        return frame.assign(column=frame["column"].map(pd.Series(labels, dtype=object)))

    def _earlier_table(self, X: Any, sample_weight: Any) -> Table:
        """The table of the fit, whose columns may now stand in another order."""
        table = as_table(X)
        self._match_by_label(table)
        return self._training_table(table, sample_weight)

    def _with_model(self, model: _core.Model) -> "Clusterer":
        result: Clusterer = clone(self)
        result._adopt(model, self._naming)
        return result

    def _note_average(self, averaged: _core.Model | None) -> "Clusterer":
        self.averaged_ = None if averaged is None else self._with_model(averaged)
        return self
