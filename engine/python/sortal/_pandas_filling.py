"""Fills a copy of a pandas frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sortal._fills import Fills, as_durations, wider_than
from sortal._tables import holds_text


def filled_pandas(frame: pd.DataFrame, fills: Mapping[int, Fills]) -> pd.DataFrame:
    parts = [series for _, series in frame.items()]
    for place, own in fills.items():
        parts[place] = filled(parts[place], own)
    # Putting the columns back one at a time would take time in the square of their number.
    result = pd.concat(parts, axis=1, ignore_index=True).copy()
    result.columns, result.attrs = frame.columns, frame.attrs
    return result


def filled(series: pd.Series, fills: Fills) -> pd.Series:
    if series.dtype == np.float64 and fills.column.type != "categorical":
        cells = series.to_numpy(copy=True)
        cells[fills.rows] = fills.values
        return pd.Series(cells, series.index, copy=False)
    distinct, places = fills.distinct(holds_text(series))
    if isinstance(series.dtype, pd.CategoricalDtype):
        cells = filled_categories(series.array, fills.rows, distinct, places)
    else:
        if series.dtype.kind == "m":
            distinct = pd.TimedeltaIndex(as_durations(distinct)).as_unit(series.dt.unit).to_numpy()
        cells = series.astype(dtype_to_hold(series.dtype, distinct)).array.copy()
        cells[fills.rows] = pd.array(distinct, dtype=cells.dtype).take(places)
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
    if dtype.kind in "iu" and (wider := wider_than(getattr(dtype, "numpy_dtype", dtype), values)):
        return wider if isinstance(dtype, np.dtype) else wider.__name__.capitalize()
    return dtype
