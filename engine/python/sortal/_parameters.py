"""The parameters that both estimators take, and the engine's options that they stand for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from sortal import _core
from sortal._messages import SPELLINGS, assign
from sortal._progress import Progress
from sortal._tables import Column, Table, as_table, listed

Columns: TypeAlias = Column | Iterable[Column] | None
RandomState: TypeAlias = int | np.random.RandomState | None


def seed_of(random_state: RandomState) -> int:
    if not isinstance(random_state, Integral):
        return int(check_random_state(random_state).randint(2**31))
    if not 0 <= int(random_state) < 2**63:
        raise _core.UsageError(f"`random_state` is a whole number from 0 up, not {random_state}")
    return int(random_state)


def threads_of(n_jobs: int | None) -> int:
    """The engine takes 0 for all."""
    if n_jobs is None:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0 or n_jobs >= 2**31:
        raise _core.UsageError(f"`n_jobs` is a number of threads, -1 for all, or -2 for all but one; not {n_jobs!r}")
    return n_jobs if n_jobs > 0 else max(_core.available_threads() + 1 + n_jobs, 1)


# The generated __init__ does nothing but store its arguments, as scikit-learn asks.
@dataclass(kw_only=True, eq=False, repr=False)
class Parameters(BaseEstimator):
    effort: Literal["quick", "normal", "thorough"] = "normal"
    time_limit: float | None = None
    all_columns: bool = False
    prior: Literal["learned", "paper"] = "learned"
    categorical: Columns = None
    real: Columns = None
    count: Columns = None
    ordinal: Columns = None
    counts_of: Columns = None
    lists: Columns = None
    ignore: Columns = None
    describe: Columns = None
    id_column: Column | None = None
    precision: Mapping[Column, float] | None = None
    missing: str | float | Iterable[str | float] | None = None
    missing_as_value: bool = False
    weight_kind: Literal["sampling", "frequency"] | None = None
    store: Literal["sparse", "plain"] | None = None
    quote_rows: bool = False
    random_state: RandomState = 1
    n_jobs: int | None = None
    verbose: bool | Callable[[Progress], object] = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _fit_options(
        self, task: Literal["fit", "learn", "update", "score", "criteria"], table: Table | None = None
    ) -> _core.FitOptions:
        """The engine's options for one task, each from the parameter of its name, if this estimator has it."""
        defaults = {field.name: field.default for field in fields(self)}
        parameters = {name: getattr(self, name) for name in defaults}
        parameters |= {"random_state": seed_of(self.random_state), "report": True}
        if table is not None:
            for name in ("covariates", "outcomes"):
                parameters[name] = [table.refer_to(column) for column in listed(parameters.get(name))]
        options = _core.FitOptions()
        for option in _core.options_of(task):
            name = SPELLINGS.get(option, option)
            value, default = parameters.get(name), defaults.get(name)
            # A word at its default is left unset, so that an update keeps the choice of a loaded model.
            if not (isinstance(value, str) and value == default):
                assign(options, {option: bool(value) if isinstance(default, bool) else value})
        return options

    def _training_table(self, X: Any, sample_weight: Any) -> Table:
        table = as_table(X)
        reading = table.input.reading
        lists = {
            name: [table.refer_to(column) for column in listed(getattr(self, name))]
            for name in ("categorical", "real", "count", "ordinal", "counts_of", "lists", "ignore", "describe")
        }
        precision = {table.refer_to(column): step for column, step in (self.precision or {}).items()}
        reading.all_categorical = isinstance(self.categorical, str) and self.categorical == "all"
        if reading.all_categorical:
            lists["categorical"] = []
        assign(reading, {**lists, "precision": list(precision.items())})
        reading.missing_as_value = bool(self.missing_as_value)
        if self.missing is not None:
            reading.missing = [str(text) for text in listed(self.missing)]
        if self.id_column is not None:
            reading.id = table.refer_to(self.id_column)
        if self.weight_kind is not None:
            if self.weight_kind not in ("sampling", "frequency"):
                raise _core.UsageError(f'`weight_kind` is "sampling" or "frequency", not {self.weight_kind!r}')
            reading.weight_kind = getattr(_core.WeightKind, self.weight_kind)
        if self.store is not None:
            if self.store not in ("sparse", "plain"):
                raise _core.UsageError(f'`store` is "sparse" or "plain", not {self.store!r}')
            reading.matrix.store = getattr(_core.Store, self.store)
        if sample_weight is not None:
            reading.weights = weights_column(table, sample_weight)
        return table


def weights_column(table: Table, sample_weight: Any) -> str:
    if isinstance(sample_weight, str):
        return sample_weight
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim != 1:
        raise _core.InputError(f"`sample_weight` needs one number for each row, and has the shape {weights.shape}")
    if not weights.any():
        raise _core.InputError("every weight in `sample_weight` is zero, so there is nothing to classify")
    return table.append("sample_weight", weights, "sample_weight")
