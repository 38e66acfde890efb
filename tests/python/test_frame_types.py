"""What a frame's types and text say of its columns."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

from sortal import Clusterer, CsvFile, UsageError

pytestmark = pytest.mark.filterwarnings("ignore::sortal.SortalWarning")

TRUTH = np.arange(300) % 3
TEXTS = {
    "pandas": pd.DataFrame,
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "polars": pl.DataFrame,
    "arrow": pa.table,
}
CATEGORIES = {
    "pandas category": lambda columns: pd.DataFrame(columns, dtype="category"),
    "polars categorical": lambda columns: pl.DataFrame(columns).cast(pl.Categorical),
    "polars enum": lambda columns: pl.DataFrame(columns).cast(
        {name: pl.Enum(sorted(set(cells) - {None})) for name, cells in columns.items()}
    ),
    "arrow dictionary": lambda columns: pa.table({n: pa.array(c).dictionary_encode() for n, c in columns.items()}),
}


def columns_of(model):
    return {column["name"]: column for column in model.summary_["columns"]}


@pytest.mark.parametrize("form", TEXTS | CATEGORIES)
def test_na_is_a_value_beside_two_letter_codes_alone(form):
    countries = np.array(["NA", "ZA", "BW"])[TRUTH].tolist()
    columns = {
        "country": [None, *countries[1:]],
        "city": np.array(["Windhoek", "Durban", "Maun"])[TRUTH].tolist(),
        "answer": ["NA", *np.array(["yes", "no", "no"])[TRUTH[1:]].tolist()],
    }
    table = (TEXTS | CATEGORIES)[form](columns)
    model = Clusterer(3, all_columns=True).fit(table)
    assert [columns_of(model)[name]["missing"] for name in columns] == [1, 0, 1]
    assert model.ask(table, "country").columns.tolist() == ["BW", "NA", "ZA"]
    filled = pa.table(model.impute(table)).to_pydict()
    assert (filled["country"], filled["answer"][0]) == (countries, "yes")


@pytest.mark.parametrize("form", [pd.DataFrame, lambda columns: pd.DataFrame(columns).to_numpy()])
def test_lists_become_a_column_for_each_choice(form):
    table = form({"pets": np.array(["cat;dog", "dog", "cat;fish"])[TRUTH], "size": TRUTH})
    model = Clusterer(3, lists=0).fit(table)
    assert adjusted_rand_score(model.predict(table), TRUTH) == 1
    assert (model.n_features_in_, model.sample()[0].shape[1], len(model.profiles())) == (2, 4, 9)


def test_a_file_takes_its_rows_of_titles_and_headers(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,title\nleft,right\nport,starboard\n" + "p,q\nr,s\n" * 10)
    model = Clusterer().fit(CsvFile(path, skip_rows=1, header_rows=2))
    assert (model.feature_names_in_.tolist(), len(model.labels_)) == (["left", "right"], 20)
    with pytest.raises(UsageError, match="header_rows"):
        Clusterer().fit(CsvFile(path, header_rows=0))


def coded_table():
    """Each class has ten of the codes 100 to 129, in an order that says nothing."""
    rng = np.random.default_rng(0)
    codes = {name: rng.permutation(30)[10 * TRUTH + rng.integers(10, size=300)] + 100 for name in "abcd"}
    return {name: cells.astype(str).tolist() for name, cells in codes.items()}


@pytest.mark.parametrize("form", CATEGORIES)
def test_categories_of_digits_are_categorical(form):
    columns = coded_table() | {"amount": [str(row**2 / 8) for row in range(300)], "code": [f"r{n}" for n in range(300)]}
    table = CATEGORIES[form](columns)
    model = Clusterer(3, describe="amount").fit(table)
    assert [column["type"] for column in columns_of(model).values()] == ["categorical"] * 4 + ["real", "id"]
    assert adjusted_rand_score(model.labels_, TRUTH) == 1
    assert columns_of(Clusterer(1, count="a").fit(table))["a"]["type"] == "count"


@pytest.mark.parametrize("form", TEXTS)
def test_plain_text_of_digits_is_numbers(form):
    assert {column["type"] for column in columns_of(Clusterer(1).fit(TEXTS[form](coded_table()))).values()} == {"count"}


@pytest.mark.parametrize("names", [[None], ["batch"], ["batch", None]])
def test_a_pandas_index_in_arrow_is_not_modelled(names):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"kind": np.array(list("xyz"))[TRUTH], "size": rng.normal(9 * TRUTH).round(2)})
    levels = [1000 * rng.integers(2, size=300) + rng.integers(20, size=300) for _ in names]
    frame.index = (
        pd.MultiIndex.from_arrays(levels, names=names) if len(names) > 1 else pd.Index(levels[0], name=names[0])
    )
    expected, table = Clusterer().fit(frame), pa.table(frame)
    for same in [table, table.to_reader(50)] + ([pl.from_arrow(table)] if names == [None] else []):
        model = Clusterer().fit(same)
        assert model.message_lengths_ == pytest.approx(expected.message_lengths_)
    assert np.array_equal(model.predict(frame), expected.labels_)
    assert columns_of(Clusterer(1, real=2).fit(table))[table.column_names[2]]["type"] == "real"


def test_ordered_categories_are_ordinal():
    levels = ["low", "middle", "high"]
    cells = [levels[k] for k in TRUTH]
    for frame in (
        pd.DataFrame({"a": pd.Categorical(cells, levels, ordered=True), "x": TRUTH + np.arange(300) / 900}),
        pl.DataFrame({"a": pl.Series(cells, dtype=pl.Enum(levels)), "x": TRUTH + np.arange(300) / 900}),
    ):
        answers = Clusterer().fit(frame).ask(frame[:1], "a")
        assert list(answers.columns[-3:]) == levels


def test_a_workbook_is_read_by_its_path(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, rows in {"Pilot": 30, "Main": 300}.items():
            pd.DataFrame({"x": TRUTH[:rows]}).to_excel(book, sheet_name=name, index=False)
    assert len(Clusterer().fit(CsvFile(tmp_path / "t.xlsx", sheet="Main")).labels_) == 300
