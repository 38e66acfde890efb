"""A model names its values and classes in text. This turns them back into Python's types."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from sortal import _core

WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]+)?")


def typed_values(names: Sequence[str], as_text: bool = False) -> np.ndarray:
    """Integers, floats or booleans if all the names are such, and stay distinct; otherwise the text."""
    values: list[Any] = []
    if as_text:
        return np.array(names, dtype=object)
    if all(map(WHOLE.fullmatch, names)):
        values = [int(name) for name in names]
    elif all(map(NUMBER.fullmatch, names)):
        values = [float(name) for name in names]
    elif {name.lower() for name in names} <= {"true", "false"}:
        values = [name.lower() == "true" for name in names]
    return np.array(values) if len(set(values)) == len(names) else np.array(names, dtype=object)


def name_of(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(int(value) if isinstance(value, float | np.floating) and float(value).is_integer() else value)


def values_of(column: _core.Column) -> list[str]:
    """Without the value that stands for a missing cell."""
    return column.values[:-1] if column.missing_is_value else column.values


@lru_cache(maxsize=32)
def dtype_for(names: tuple[str, ...], as_text: bool) -> pd.CategoricalDtype:
    """Making one takes longer than drawing a column, and the columns of a wide table mostly share their values."""
    return pd.CategoricalDtype(typed_values(names, as_text))


def decoded(column: _core.Column, values: np.ndarray, as_text: bool = False) -> np.ndarray | pd.Categorical:
    """The cells for the engine's numbers or codes."""
    if column.type != "categorical":
        return values.astype(np.int64) if column.type == "count" else values
    names, codes = values_of(column), values.astype(np.int32)
    if column.missing_is_value:
        codes[codes == len(names)] = -1
    return pd.Categorical.from_codes(codes, dtype=dtype_for(tuple(names), as_text))
