"""Fills a copy of an Arrow table or record batch."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sortal._fills import Fills, as_durations, wider_than


def filled_arrow(table: pa.Table | pa.RecordBatch, fills: Mapping[int, Fills]) -> pa.Table | pa.RecordBatch:
    arrays, fields = list(table.columns), list(table.schema)
    for place, own in fills.items():
        cells = arrays[place] if isinstance(table, pa.Table) else pa.chunked_array([arrays[place]])
        arrays[place] = filled_dictionary(cells, own) if pa.types.is_dictionary(cells.type) else filled(cells, own)
        if arrays[place].type != cells.type:
            fields[place] = fields[place].with_type(arrays[place].type)
    return type(table).from_arrays(arrays, schema=pa.schema(fields, table.schema.metadata))


def filled(cells: pa.ChunkedArray, fills: Fills) -> pa.Array:
    if pa.types.is_string_view(cells.type):  # Arrow cannot `take` from views.
        return filled(cells.cast(pa.large_string()), fills).cast(cells.type)
    distinct, places = fills.distinct(as_text=cells.type in (pa.string(), pa.large_string()))
    values = pa.array(as_durations(distinct) if pa.types.is_duration(cells.type) else distinct)
    if pa.types.is_string(values.type) and pa.types.is_timestamp(cells.type):
        values = values.cast(pa.timestamp(cells.type.unit))  # The text is in UTC, and names no zone.
    if pa.types.is_decimal(cells.type) and pa.types.is_integer(values.type):
        values = values.cast(pa.string())  # Arrow would ask for the digits of any 64-bit integer.
    own_type = type_to_hold(cells.type, values.type, distinct)
    order = np.arange(len(cells))
    order[fills.rows] = len(cells) + places
    return pa.concat_arrays([*cells.cast(own_type, safe=False).chunks, values.cast(own_type, safe=False)]).take(order)


def filled_dictionary(cells: pa.ChunkedArray, fills: Fills) -> pa.DictionaryArray:
    """The categories keep their order, and new ones follow them."""
    whole = cells.unify_dictionaries().combine_chunks()
    known = whole.dictionary
    if pa.types.is_string_view(known.type):
        known = known.cast(pa.large_string())
    dense = filled(pa.chunked_array([known.take(whole.indices)]), fills)
    categories = pc.unique(pa.concat_arrays([known.cast(dense.type), dense.take(fills.rows)]))
    index_type = type_to_hold(cells.type.index_type, pa.int64(), np.array([len(categories) - 1]))
    indices = pc.index_in(dense, categories, skip_nulls=True).cast(index_type)
    if pa.types.is_string_view(cells.type.value_type):
        categories = categories.cast(cells.type.value_type)
    return pa.DictionaryArray.from_arrays(indices, categories, ordered=cells.type.ordered)


def type_to_hold(own: pa.DataType, of_values: pa.DataType, values: np.ndarray) -> pa.DataType:
    plain = pa.types.is_integer(own) or pa.types.is_floating(own) or pa.types.is_boolean(own)
    if pa.types.is_null(own) or (plain and values.dtype == object):
        return of_values
    if pa.types.is_integer(own) and (wider := wider_than(np.dtype(own.to_pandas_dtype()), values)):
        return pa.from_numpy_dtype(wider)
    return own
