"""Writes imputed values into a copy of a table, keeping its dtypes where they can hold them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sortal import _core
from sortal._tables import as_matrix, has_field_names, is_arrow, is_one_record
from sortal._values import decoded, name_of


def editable(X: Any) -> pd.DataFrame | np.ndarray:
    if isinstance(X, pd.DataFrame):
        return X
    if is_arrow(X):
        return read_arrow(X)
    if is_one_record(X):
        return pd.DataFrame([X])
    return pd.DataFrame(X) if has_field_names(X) else as_matrix(X)


def read_arrow(stream: Any) -> pd.DataFrame:
    import pyarrow

    return pyarrow.table(stream).to_pandas()


def filled_frame(
    frame: pd.DataFrame, names: Sequence[str], columns: Sequence[_core.Column], cells: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """`names` are those under which the engine was given the frame's columns."""
    # As in the reader, an exact name comes before one that differs in case.
    places = {name.strip().casefold(): place for place, name in enumerate(names)}
    exact = {name.strip(): place for place, name in reversed(list(enumerate(names)))}
    result = frame.copy()
    for number, own in pd.Series(cells["columns"]).groupby(cells["columns"]).indices.items():
        column = columns[number]
        place = exact.get(column.name, places.get(column.name.casefold()))
        if place is not None:
            series = frame.iloc[:, place]
            result.isetitem(place, filled(series, cells["rows"][own], guesses(series, column, cells["values"][own])))
    return result


def guesses(series: pd.Series, column: _core.Column, values: np.ndarray) -> np.ndarray:
    """As text for a column that holds text, such as numbers beside '?'."""
    held = series.cat.categories if isinstance(series.dtype, pd.CategoricalDtype) else series
    if pd.api.types.infer_dtype(held) != "string":
        return np.asarray(decoded(column, values))
    if column.type == "categorical":
        return np.array(column.values, dtype=object)[values.astype(int)]
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([name_of(number) for number in distinct], dtype=object)[places]


def filled(series: pd.Series, rows: np.ndarray, values: np.ndarray) -> pd.Series:
    result = series.copy()
    if isinstance(series.dtype, pd.CategoricalDtype):
        result = result.cat.add_categories(pd.Index(values).unique().difference(series.cat.categories))
    elif values.dtype.kind == "O" and series.dtype.kind in "biuf":
        result = result.astype(object)
    elif values.dtype.kind == "f" and series.dtype.kind in "iu" and np.any(values % 1):
        result = result.astype(float if isinstance(series.dtype, np.dtype) else "Float64")
    result.iloc[rows.astype(np.intp)] = pd.array(values, dtype=result.dtype)
    return result
