"""Writes imputed values into a copy of a table, of the same kind, keeping its types where they can hold them."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from sortal import _core
from sortal._fills import Fills
from sortal._pandas_filling import filled_pandas
from sortal._tables import as_frame, as_matrix, has_field_names, is_arrow, is_one_record


def is_instance(X: Any, package: str, name: str) -> bool:
    """Without importing a package that the user may not have."""
    return package in sys.modules and isinstance(X, getattr(sys.modules[package], name))


def editable(X: Any) -> Any:
    """A pandas or polars frame, an Arrow table or batch, or a matrix."""
    if isinstance(X, pd.DataFrame) or is_instance(X, "polars", "DataFrame") or is_instance(X, "pyarrow", "RecordBatch"):
        return X
    if is_arrow(X):
        return read_stream(X)
    if is_one_record(X):
        return pd.DataFrame([X])
    return as_frame(X) if has_field_names(X) else as_matrix(X)


def read_stream(stream: Any) -> Any:
    if find_spec("pyarrow"):
        import pyarrow

        return pyarrow.table(stream)
    if find_spec("polars"):
        import polars

        return polars.DataFrame(stream)
    raise _core.UsageError("to hold the filled rows of an Arrow stream, impute needs pyarrow or polars; install one")


def filled_copy(
    X: Any, names: Sequence[str], columns: Sequence[_core.Column], cells: Sequence[tuple[np.ndarray, np.ndarray]]
) -> Any:
    """X is `editable`. `names` are those under which the engine was given its columns."""
    fills = {
        place: Fills(column, rows.view(np.int64), values)
        for place, column, (rows, values) in zip(_core.find_columns(names, columns), columns, cells, strict=True)
        if place is not None and len(rows) > 0
    }
    if isinstance(X, pd.DataFrame):
        return filled_pandas(X, fills)
    if isinstance(X, np.ndarray):
        return filled_pandas(pd.DataFrame(X), fills).to_numpy(copy=True)
    if is_instance(X, "polars", "DataFrame"):
        from sortal._polars_filling import filled_polars

        return filled_polars(X, fills)
    from sortal._arrow_filling import filled_arrow

    return filled_arrow(X, fills)
