"""The engine's values for the missing cells of one column."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sortal import _core
from sortal._values import decoded, name_of, typed_values, values_of


class Fills(NamedTuple):
    column: _core.Column
    rows: np.ndarray
    values: np.ndarray  # Numbers, or the codes of categories.

    def distinct(self, as_text: bool) -> tuple[np.ndarray, np.ndarray]:
        """Values, and each cell's place among them. `as_text` is for a column of text, such as numbers and '?'."""
        places, distinct = pd.factorize(self.values)
        if self.column.type == "categorical":
            names = typed_values(values_of(self.column), as_text)
            return names[distinct.astype(np.intp)], places
        if as_text:
            return np.array([name_of(number) for number in distinct], dtype=object), places
        return np.asarray(decoded(self.column, distinct)), places


def as_durations(seconds: np.ndarray) -> np.ndarray:
    """The reader takes a duration as its seconds."""
    return np.round(seconds * 1e6).astype("m8[us]")


def wider_than(dtype: np.dtype, values: np.ndarray) -> type[np.number] | None:
    """The type that a column of these integers needs in order to take the numbers. None if its own will do."""
    limits = np.iinfo(dtype)
    if np.any(values % 1):
        return np.float64
    if limits.min <= values.min().item() and values.max().item() <= limits.max:
        return None
    return np.int64 if limits.max < 2**63 and np.abs(values).max() < 2**63 else np.float64
