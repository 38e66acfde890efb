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
