"""Whatever a user gives as a table, made ready for the engine's reader."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import check_array

from sortal import _core
from sortal._columns import add_column, add_ndarray
from sortal._messages import assign

Path: TypeAlias = str | os.PathLike[str]
Column: TypeAlias = str | int  # A name, or a position from 0.


@dataclass(frozen=True)
class CsvFile:
    """One or more files, and how they are written. What is left as None is found from the first lines."""

    path: Path | Sequence[Path]
    separator: str | None = None
    decimal: str | None = None
    encoding: str = "UTF-8"
    header: bool | None = None
    skip_rows: int = 0
    header_rows: int | None = None
    sheet: str | None = None
    long: Sequence[str] | None = None
    transpose: bool = False
    row_names: Path | None = None
    column_names: Path | None = None
    row_table: Path | None = None


@dataclass
class Table:
    """Files, or columns in memory."""

    input: _core.Input
    columns: _core.Columns | None = None
    labels: list[Any] | None = None  # Of the user's columns. A matrix and files have none.
    rows: int | None = None
    index: pd.Index | None = None
    holds_text: Callable[[int], bool] = lambda place: False
    width: int | None = None  # Without the columns that `append` adds.
    sparse: bool = False  # Then `columns` has only those.

    @property
    def named(self) -> bool:
        """If not, its columns are 1, 2, ..., like those of a file without a header."""
        return self.labels is not None and not is_default_range(self.labels)

    @cached_property
    def references(self) -> list[str]:
        """For each column in memory, the text by which the reader finds it: its name, or else its position from 1."""
        names = [name.strip() for name in self.columns.names] if self.columns else []
        uses = Counter(names)
        return [name if name and uses[name] == 1 else str(place) for place, name in enumerate(names, 1)]

    def refer_to(self, column: Column) -> str:
        if isinstance(column, str):
            return column
        if not isinstance(column, Integral) or isinstance(column, bool):
            raise _core.UsageError(f"a column is given by its name or its position, not by {column!r}")
        if self.columns is None or self.sparse:
            return str(column + 1)
        if not -len(self.references) <= column < len(self.references):
            raise _core.UsageError(f"there is no column at position {column}; the table has {len(self.references)}")
        return self.references[column]

    def append(self, name: str, values: Any, parameter: str) -> str:
        """Add a column under a name that no other has, and return that name."""
        if self.columns is None:
            raise _core.UsageError(f"with a file, `{parameter}` is the name of one of its columns")
        if self.rows not in (None, len(values)):
            raise _core.InputError(f"`{parameter}` has {len(values)} rows, and the table has {self.rows}")
        taken = {reference.casefold() for reference in self.references}
        while name.casefold() in taken:
            name += "_"
        add_column(self.columns, name, values)
        return name


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def is_default_range(labels: list[Any]) -> bool:
    return all(label is not pd.NA and label == place for place, label in enumerate(labels))


def holds_text(values: pd.Series | np.ndarray) -> bool:
    held = values.dtype.categories if isinstance(values.dtype, pd.CategoricalDtype) else values
    return bool(pd.api.types.infer_dtype(held) == "string")


def listed(given: Any) -> list[Any]:
    """Lets one item stand for a list of one."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def existing_paths(given: Path | Sequence[Path] | None) -> list[str]:
    """Raises FileNotFoundError as Python's own functions do."""
    paths = [os.fspath(path) for path in listed(given)]
    for path in paths:
        os.stat(path)
    return paths


def as_table(X: Any) -> Table:
    if isinstance(X, Table):
        return X
    if isinstance(X, pd.DataFrame):
        return from_frame(X)
    if isinstance(X, str | os.PathLike | CsvFile):
        return from_files(X if isinstance(X, CsvFile) else CsvFile(X))
    if issparse(X):
        return from_sparse(X)
    if is_one_record(X):
        return from_record(X)
    if is_arrow(X):
        return from_arrow(X)
    if has_field_names(X):
        return from_frame(as_frame(X))
    return from_matrix(X)


def is_arrow(X: Any) -> bool:
    return hasattr(X, "__arrow_c_stream__") and not isinstance(X, pd.Series | pd.DataFrame)


def is_dict(X: Any) -> bool:
    """SciPy has a sparse matrix that is a dict."""
    return isinstance(X, Mapping) and not hasattr(X, "shape")


def is_one_record(X: Any) -> bool:
    return is_dict(X) and not any(map(pd.api.types.is_list_like, X.values()))


def has_field_names(X: Any) -> bool:
    """A dict of columns, a list of dicts, or a structured array."""
    if isinstance(X, np.ndarray):
        return X.dtype.names is not None
    return is_dict(X) or (isinstance(X, list) and len(X) > 0 and isinstance(X[0], Mapping))


def from_files(files: CsvFile) -> Table:
    if files.decimal not in (None, ".", ","):
        raise _core.UsageError(f"`decimal` is '.' or ',', not {files.decimal!r}")
    if files.separator is not None and (len(files.separator.encode()) != 1 or files.separator in '"\r\n'):
        raise _core.UsageError(f"`separator` is one character, such as ';' or '\\t', not {files.separator!r}")
    if files.header_rows is not None and (files.header_rows < 1 or files.header is False):
        raise _core.UsageError(
            f"`header_rows` is a number from 1 up, for a file with a header; not {files.header_rows}"
        )
    source = _core.Input.from_files(existing_paths(files.path))
    assign(
        source.reading.format,
        {
            "separator": files.separator,
            "decimal_mark": files.decimal,
            "encoding": files.encoding,
            "header": files.header,
            "skip_rows": files.skip_rows,
            "header_rows": files.header_rows,
            "sheet": files.sheet,
        },
    )
    beside = {name: getattr(files, name) for name in ("row_names", "column_names", "row_table")}
    paths = {name: existing_paths(path)[0] for name, path in beside.items() if path is not None}
    assign(source.reading.matrix, {"long": listed(files.long), "transpose": bool(files.transpose), **paths})
    return Table(source)


def from_sparse(X: Any) -> Table:
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise _core.InputError(f"a sparse X needs two dimensions and real numbers, not {X.ndim} and {X.dtype}")
    matrix, beside = X if X.format in ("csr", "csc") else X.tocsr(), _core.Columns()
    starts, indices = (np.ascontiguousarray(part, np.int64) for part in (matrix.indptr, matrix.indices))
    values = np.ascontiguousarray(matrix.data, np.float64)
    source = _core.Input.from_sparse(matrix.shape, matrix.format == "csr", starts, indices, values, beside)
    return Table(source, beside, rows=matrix.shape[0], width=matrix.shape[1], sparse=True)


def from_arrow(X: Any) -> Table:
    stream = X.__arrow_c_stream__()
    texts = _core.text_columns(stream)
    columns = _core.Columns.from_stream(stream)
    rows = X.shape[0] if hasattr(X, "shape") else None
    return Table(_core.Input(columns), columns, columns.names, rows, holds_text=texts.__getitem__, width=len(texts))


def from_record(record: Mapping[Any, Any]) -> Table:
    columns, labels = _core.Columns(), list(record)
    for name, cell in zip(names_for(labels), record.values(), strict=True):
        add_ndarray(columns, name, np.array([cell]))
    return Table(_core.Input(columns), columns, labels, rows=1, width=len(labels))


def names_for(labels: list[Any]) -> list[str]:
    return numbered(len(labels)) if is_default_range(labels) else list(map(str, labels))


def may_be_rounded(values: Any) -> bool:
    """Whether making floats of Python's objects may have changed an integer."""
    return bool(values.dtype == np.float64 and (np.abs(values) >= 2**53).any())


def as_frame(X: Any) -> pd.DataFrame:
    """Long integers beside a None stay as they are."""
    frame = pd.DataFrame(X)
    if rounded := [place for place, (_, series) in enumerate(frame.items()) if may_be_rounded(series.values)]:
        frame.isetitem(rounded, pd.DataFrame(X, dtype=object).iloc[:, rounded])
    return frame


def from_frame(frame: pd.DataFrame) -> Table:
    rows, width = frame.shape
    labels = frame.columns.tolist()
    columns = _core.Columns()
    table = Table(_core.Input(columns), columns, labels, rows, frame.index, width=width)
    table.holds_text = lambda place: holds_text(frame.iloc[:, place])
    # Making a Series of each column, as the public `items` does, would take most of the time to predict one row.
    arrays = getattr(frame, "_iter_column_arrays", lambda: (series.array for _, series in frame.items()))()
    for name, values in zip(names_for(labels), arrays, strict=True):
        add_column(columns, name, values)
    return table


def as_matrix(X: Any) -> np.ndarray:
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.array(np.nan if X.dtype.kind == "f" else None), X.data)
    if type(X) is np.ndarray and X.ndim == 2 and X.size > 0:
        return X
    matrix: np.ndarray = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    # Beside text, NumPy turns numbers and NaN into text too.
    changed = isinstance(X, list | tuple) and (matrix.dtype.kind == "U" or may_be_rounded(matrix))
    return np.array(X, dtype=object) if changed else matrix


def from_matrix(X: Any) -> Table:
    matrix = as_matrix(X)
    columns = _core.Columns()
    for name, values in zip(numbered(matrix.shape[1]), matrix.T, strict=True):
        add_ndarray(columns, name, values)
    table = Table(_core.Input(columns), columns, rows=len(matrix), width=matrix.shape[1])
    table.holds_text = lambda place: holds_text(matrix[:, place])
    return table
