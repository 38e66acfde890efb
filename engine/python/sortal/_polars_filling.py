"""Fills a copy of a polars frame, without pyarrow."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from sortal._fills import Fills, as_durations, wider_than


def filled_polars(frame: pl.DataFrame, fills: Mapping[int, Fills]) -> pl.DataFrame:
    return frame.with_columns([filled(frame.to_series(place), own) for place, own in fills.items()])


def filled(cells: pl.Series, fills: Fills) -> pl.Series:
    distinct, places = fills.distinct(as_text=cells.dtype in (pl.String, pl.Categorical, pl.Enum))
    if cells.dtype == pl.Duration:
        distinct = as_durations(distinct)
    values = pl.Series(distinct.tolist() if distinct.dtype == object else distinct)
    if values.dtype == pl.String and cells.dtype == pl.Datetime:
        values = values.str.to_datetime("%Y-%m-%d %H:%M:%S%.f")
    dtype = dtype_to_hold(cells, values)
    order = np.arange(len(cells))
    order[fills.rows] = len(cells) + places
    return pl.concat([cells.cast(dtype), values.cast(dtype).alias(cells.name)]).gather(order)


def dtype_to_hold(cells: pl.Series, values: pl.Series) -> pl.DataType:
    dtype = cells.dtype
    if isinstance(dtype, pl.Enum):
        return pl.Enum(pl.concat([dtype.categories, values.sort()]).unique(maintain_order=True))
    if dtype == pl.Null or (values.dtype == pl.String and (dtype.is_numeric() or dtype == pl.Boolean)):
        return values.dtype
    if dtype.is_integer() and (wider := wider_than(cells.clear().to_numpy().dtype, values.to_numpy())):
        return pl.Series(np.empty(0, wider)).dtype
    return dtype
