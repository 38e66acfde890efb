"""Hands NumPy's and pandas' arrays to the engine. Numbers and codes are not copied."""

from typing import Any

import numpy as np
import pandas as pd

from sortal import _core

ARROW_FORMATS = {
    np.dtype(name): letter
    for name, letter in zip(("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"), "cCsSiIlLfg", strict=True)
}
BLANKS = (None, pd.NA, pd.NaT)
MASKED = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)


def add_column(columns: _core.Columns, name: str, values: Any) -> None:
    if isinstance(values, np.ndarray):
        add_ndarray(columns, name, values)
    elif isinstance(values, pd.Categorical):
        add_categorical(columns, name, values)
    elif isinstance(values, pd.arrays.ArrowExtensionArray):
        chunks = values.__arrow_array__()
        whole = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        columns.add_arrow(name, *whole.__arrow_c_array__())
    elif isinstance(values, MASKED):
        add_ndarray(columns, name, values.to_numpy(values.dtype.numpy_dtype, na_value=0), values.isna())
    elif values.dtype.kind in "Mm":
        add_times(columns, name, values)
    else:
        add_ndarray(columns, name, np.asarray(values))


def add_categorical(columns: _core.Columns, name: str, values: pd.Categorical) -> None:
    categories = values.dtype.categories
    if len(categories) > 1000 + len(values):
        return add_categorical(columns, name, values.remove_unused_categories())
    codes = values.codes
    return columns.add_array(name, ARROW_FORMATS[codes.dtype], codes, None, categories.tolist(), bool(values.ordered))


def add_times(columns: _core.Columns, name: str, values: Any) -> None:
    kind = values.dtype.kind
    times = np.ascontiguousarray(values, dtype=f"{kind}8[us]")
    columns.add_array(name, "tsu:" if kind == "M" else "tDu", times.view(np.int64), validity(np.isnat(times)))


def add_ndarray(columns: _core.Columns, name: str, values: np.ndarray, missing: np.ndarray | None = None) -> None:
    kind = values.dtype.kind
    if kind in "Mm":
        return add_times(columns, name, values)
    if kind == "c":
        raise _core.InputError(f"Complex data not supported: give the parts of column '{name}' as two columns")
    if kind not in "biuf":
        return columns.add_objects(name, values.tolist(), BLANKS)
    categories = ["false", "true"] if kind == "b" else None
    if kind == "b":
        values = values.view(np.uint8)
    elif values.dtype not in ARROW_FORMATS or not values.flags.aligned or values.strides[0] % values.itemsize:
        native = values.dtype.newbyteorder("=")
        values = values.astype(native if native in ARROW_FORMATS else np.float64)
    if missing is not None:
        values = np.ascontiguousarray(values)
    valid = None if missing is None else validity(missing)
    return columns.add_array(name, ARROW_FORMATS[values.dtype], values, valid, categories)


def validity(missing: np.ndarray) -> np.ndarray:
    return np.packbits(~missing, bitorder="little")
