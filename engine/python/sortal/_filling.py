"""Writes imputed values into a copy of a table, keeping its dtypes where they can hold them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sortal import _core
from sortal._tables import as_matrix, has_field_names, is_arrow, is_one_record
from sortal._values import decoded, name_of, typed_values, values_of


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
    frame: pd.DataFrame,
    names: Sequence[str],
    columns: Sequence[_core.Column],
    cells: Sequence[tuple[np.ndarray, np.ndarray]],
) -> pd.DataFrame:
    """`names` are those under which the engine was given the frame's columns."""
    # As in the reader, an exact name comes before one that differs in case.
    places = {name.strip().casefold(): place for place, name in enumerate(names)}
    exact = {name.strip(): place for place, name in reversed(list(enumerate(names)))}
    parts = [series for _, series in frame.items()]
    for column, (rows, values) in zip(columns, cells, strict=True):
        place = exact.get(column.name, places.get(column.name.casefold()))
        if place is not None and len(rows) > 0:
            parts[place] = filled(parts[place], column, rows.view(np.int64), values)
    # Putting the columns back one at a time would take time in the square of their number.
    result = pd.concat(parts, axis=1, ignore_index=True).copy()
    result.columns, result.attrs = frame.columns, frame.attrs
    return result


def guesses(series: pd.Series, column: _core.Column, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Values, and each cell's place among them. They are text for a column that holds text, such as numbers and '?'."""
    held = series.dtype.categories if isinstance(series.dtype, pd.CategoricalDtype) else series
    as_text = pd.api.types.infer_dtype(held) == "string"
    places, distinct = pd.factorize(values)
    if column.type == "categorical":
        names = np.array(column.values, dtype=object) if as_text else typed_values(values_of(column))
        return names[distinct.astype(np.intp)], places
    if as_text:
        return np.array([name_of(number) for number in distinct], dtype=object), places
    return np.asarray(decoded(column, distinct)), places


def filled(series: pd.Series, column: _core.Column, rows: np.ndarray, values: np.ndarray) -> pd.Series:
    if series.dtype == np.float64 and column.type != "categorical":
        cells = series.to_numpy(copy=True)
        cells[rows] = values
    elif isinstance(series.dtype, pd.CategoricalDtype):
        cells = filled_categories(series.array, rows, *guesses(series, column, values))
    else:
        distinct, places = guesses(series, column, values)
        cells = series.astype(dtype_to_hold(series.dtype, distinct)).array.copy()
        cells[rows] = pd.array(distinct, dtype=cells.dtype).take(places)
    return pd.Series(cells, series.index, dtype=cells.dtype, copy=False)


def filled_categories(cells: pd.Categorical, rows: np.ndarray, distinct: np.ndarray, places: np.ndarray) -> Any:
    code_of = {category: code for code, category in enumerate(cells.categories.tolist())}
    if new := sorted(value for value in distinct.tolist() if value not in code_of):
        code_of |= {value: code for code, value in enumerate(new, len(code_of))}
        cells = cells.add_categories(new)
    codes = cells.codes.copy()
    codes[rows] = np.array([code_of[value] for value in distinct.tolist()])[places]
    return pd.Categorical.from_codes(codes, dtype=cells.dtype)


def dtype_to_hold(dtype: Any, values: np.ndarray) -> Any:
    if values.dtype.kind == "O" and dtype.kind in "biuf":
        return object
    if values.dtype.kind == "f" and dtype.kind in "iu" and np.any(values % 1):
        return float if isinstance(dtype, np.dtype) else "Float64"
    return dtype
