"""impute returns the caller's kind of table, and changes nothing but the missing cells."""

import os
import subprocess
import sys
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sortal
from sortal import Clusterer

pytestmark = pytest.mark.filterwarnings("ignore::sortal.SortalWarning")

ROWS = 120
KINDS = np.arange(ROWS) % 2
IDS = [None, *(2**62 + row for row in range(1, ROWS))]
# Each column has one value in each class, so the right filling is known.
PAIRS = {
    "word": (["ash", "elm"], pa.string()),
    "long": (["ash", "elm"], pa.large_string()),
    "view": (["ash", "elm"], pa.string_view()),
    "digits": (["1", "2"], pa.string()),
    "category": (["low", "high"], pa.dictionary(pa.int8(), pa.string(), ordered=True)),
    "small": ([3, 200], pa.uint8()),
    "narrow": ([0.5, 2.25], pa.float32()),
    "truth": ([True, False], pa.bool_()),
    "price": ([Decimal("1.25"), Decimal("9.50")], pa.decimal128(5, 2)),
    "coins": ([Decimal("1"), Decimal("9")], pa.decimal128(5, 2)),
    "wait": ([timedelta(seconds=90), timedelta(hours=2)], pa.duration("ms")),
}


def arrow_table(blanks):
    columns = {"id": pa.array(IDS), "notes": pa.array([[row] for row in range(ROWS)])}
    for place, (name, (pair, arrow_type)) in enumerate(PAIRS.items()):
        cells = [None if blanks and row // 2 == place + 1 else pair[kind] for row, kind in enumerate(KINDS)]
        columns[name] = pa.array(cells, arrow_type)
    return pa.table(columns, metadata={"source": "a test"})


@pytest.fixture(scope="module")
def fitted():
    return Clusterer(2, ignore="notes", all_columns=True, categorical=list(PAIRS)).fit(arrow_table(blanks=False))


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table,
        lambda table: pa.Table.from_batches(table.to_batches(7)),
        lambda table: table.to_batches()[0],
        pl.from_arrow,
        lambda table: pl.from_arrow(table).cast({"category": pl.Enum(["low", "middle", "high"])}),
    ],
    ids=["table", "chunks", "batch", "polars", "polars enum"],
)
def test_a_frame_keeps_its_kind_its_types_and_its_other_cells(fitted, form):
    given, expected = form(arrow_table(blanks=True)), form(arrow_table(blanks=False))
    filled = fitted.impute(given)
    assert type(filled) is type(given) and filled.schema == given.schema
    assert filled.equals(expected)
    assert given.equals(form(arrow_table(blanks=True)))


def test_a_stream_gives_a_table_with_its_metadata(fitted):
    filled = fitted.impute(arrow_table(blanks=True).to_reader(50))
    assert filled.equals(arrow_table(blanks=False), check_metadata=True)


@pytest.mark.parametrize("form", [lambda table: table, pl.from_arrow], ids=["arrow", "polars"])
def test_a_type_widens_only_to_hold_its_filling(fitted, form):
    table = pa.table(
        {
            "truth": [True, False],
            "small": pa.array([3, None], pa.int8()),
            "narrow": pa.nulls(2, pa.int64()),
            "word": pa.nulls(2),
            "long": pa.nulls(2, pa.float64()),
            "category": pa.array(["low", None]).dictionary_encode(),
        }
    )
    given = form(table)
    filled = fitted.impute(given.cast({"category": pl.Enum(["low"])}) if form is pl.from_arrow else given)
    assert pa.table(filled).to_pydict() == {name: PAIRS[name][0] for name in table.column_names}


def test_pandas_durations_and_narrow_integers_are_filled(fitted):
    wait, small = pd.Series([timedelta(seconds=90), None]), pd.array([3, None], "Int8")
    filled = fitted.impute(pd.DataFrame({"truth": [True, False], "wait": wait, "small": small}))
    assert filled.to_dict("list") == {name: PAIRS[name][0] for name in filled}


def test_long_integers_in_plain_python_stay_whole(fitted):
    columns = {"id": IDS[:3], "truth": [True, False, True], "word": ["ash", None, "ash"]}
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    for table in (columns, records):
        assert fitted.impute(table).to_dict("list") == columns | {"word": ["ash", "elm", "ash"]}
    rows = [[2**62 + row, kind + 0.5, np.nan if row == 0 else kind] for row, kind in enumerate(KINDS.tolist())]
    assert Clusterer(2).fit(rows).impute(rows)[:, 0].tolist() == [row[0] for row in rows]


def test_polars_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import polars, sortal
frame = polars.DataFrame({"a": ["x", "y"] * 20 + ["x"], "b": ["p", "q"] * 20 + [None]})
print(sortal.Clusterer(2, all_columns=True).fit(frame).impute(frame)["b"][-1])
"""
    environment = os.environ | {"PYTHONPATH": os.path.dirname(sortal.__path__[0])}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout == "p\n", done.stderr
