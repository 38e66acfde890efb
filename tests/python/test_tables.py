"""Every form of a table gives what the command line gives for its file."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sortal import Clusterer, CsvFile, InputError, SortalWarning, UsageError

from .conftest import PENGUINS

WORDS = {"species": "category", "island": "category", "sex": "category"}
FORMS = {
    "path": lambda frame: PENGUINS,
    "pandas": lambda frame: frame,
    "objects": lambda frame: frame.astype(object),
    "categories": lambda frame: frame.astype(WORDS),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow dtypes": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "float32": lambda frame: frame.astype({"bill_length_mm": "float32", "year": ">i2"}),
    "joined": lambda frame: pd.concat([frame[:100], frame[100:]]),
    "polars": lambda frame: pl.from_pandas(frame),
    "polars categories": lambda frame: pl.from_pandas(frame.astype(WORDS)),
    "arrow": lambda frame: pa.Table.from_batches(pa.table(frame).to_batches(50)),
    "arrow stream": lambda frame: pa.table(frame).to_reader(50),
    "dict": lambda frame: frame.to_dict("list"),
    "records": lambda frame: frame.to_dict("records"),
    "structured": lambda frame: frame.to_records(index=False),
    "object matrix": lambda frame: frame.to_numpy(),
    "lists": lambda frame: frame.to_numpy().tolist(),
}


@pytest.fixture(scope="module")
def expected(fit):
    return fit(PENGUINS, "--seed", 7)


def types_of(model):
    return [column["type"] for column in model.summary_["columns"]]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_labels_of_the_command_line(form, penguins, expected):
    model = Clusterer(random_state=7).fit(FORMS[form](penguins))
    assert np.array_equal(model.labels_ + 1, expected.labels["class"])
    assert model.message_lengths_["total"] == pytest.approx(expected.summary["bits"]["total"], abs=1e-6)
    assert np.array_equal(model.predict(FORMS[form](penguins)), model.labels_)


def test_any_layout_of_a_matrix_gives_the_same_labels(plant, fit):
    planted = plant("tall", rows=40_000, classes=4, categorical=20)
    matrix = pd.read_csv(planted.csv).apply(lambda column: pd.factorize(column, sort=True)[0]).to_numpy()
    expected = fit(planted.csv).labels["class"] - 1
    model = Clusterer().fit(np.ascontiguousarray(matrix))
    assert np.array_equal(model.labels_, expected)
    for dtype in ("i1", "u2", "f2", "f4", ">f8", "U1"):
        assert np.array_equal(model.predict(matrix.astype(dtype, order="C")), expected)
    assert np.array_equal(model.predict(np.asfortranarray(matrix)), expected)
    assert np.array_equal(model.predict(matrix[::-3]), expected[::-3])
    hidden = np.ma.masked_equal(matrix[:50], 1)
    assert np.array_equal(model.score_samples(hidden), model.score_samples(np.where(hidden.mask, np.nan, hidden.data)))


@pytest.mark.parametrize("form", ["pandas", "polars", "arrow stream", "object matrix"])
def test_weights_give_what_a_column_of_weights_gives(form, penguins, fit, tmp_path):
    weights = np.arange(len(penguins)) % 3 + 0.5
    penguins.assign(w=weights).to_csv(tmp_path / "weighted.csv", index=False)
    expected = fit(tmp_path / "weighted.csv", "--weights", "w").summary["bits"]["total"]
    model = Clusterer().fit(FORMS[form](penguins), sample_weight=weights)
    assert (model.message_lengths_["total"], model.n_features_in_) == (pytest.approx(expected), 8)
    by_name = Clusterer().fit(tmp_path / "weighted.csv", sample_weight="w")
    assert np.array_equal(by_name.labels_, model.labels_)
    with pytest.raises(InputError, match="has 343 rows"):
        Clusterer().fit(FORMS[form](penguins), sample_weight=weights[1:])


def test_a_category_of_numbers_holds_names_unless_it_is_declared_numeric(penguins):
    table = penguins[["flipper_length_mm", "species"]].astype("category")
    assert types_of(Clusterer().fit(table)) == ["categorical", "categorical"]
    assert types_of(Clusterer(real=0).fit(table)) == ["real", "categorical"]


def test_truth_values_and_times_are_read_as_their_text_is(tmp_path, penguins):
    table = pd.DataFrame(
        {
            "male": penguins["sex"].map({"male": True, "female": False}).astype("boolean"),
            "heavy": penguins["body_mass_g"] > 4500,
            "gentoo": (penguins["species"] == "Gentoo").astype(object),
            "seen": pd.date_range("2008-01-01", periods=344, tz="Europe/Oslo").where(penguins["sex"].notna()),
        }
    )
    table.to_csv(tmp_path / "table.csv", index=False)
    with pytest.warns(SortalWarning, match="seen"):
        model, from_file = Clusterer().fit(table), Clusterer().fit(tmp_path / "table.csv")
    assert types_of(model) == ["categorical"] * 3 + ["timestamp"]
    assert np.array_equal(from_file.score_samples(table), model.score_samples(table))
    assert np.array_equal(model.score_samples(tmp_path / "table.csv"), model.score_samples(table))


def test_a_file_takes_its_format(tmp_path, penguins, expected):
    path = tmp_path / "penguins.gz"
    path.write_bytes(gzip.compress(penguins.to_csv(sep=";", decimal=",", header=False, index=False).encode("utf-16")))
    model = Clusterer(random_state=7).fit(CsvFile(path, ";", ",", "utf-16", header=False))
    assert np.array_equal(model.predict(penguins.to_numpy()) + 1, expected.labels["class"])
    with pytest.raises(FileNotFoundError):
        model.predict(tmp_path / "absent.csv")
    with pytest.raises(UsageError, match="name of one of its columns"):
        Clusterer().fit(PENGUINS, sample_weight=np.ones(344))


def test_new_rows_are_matched_by_name(model, penguins):
    assert np.array_equal(model.predict(penguins.iloc[:, ::-1].assign(extra=1)), model.labels_)
    assert model.predict(penguins.iloc[200].to_dict()).tolist() == [model.labels_[200]]
    assert model.predict_proba(penguins[:0]).shape == (0, model.n_classes_)
    with pytest.warns(SortalWarning, match="Atlantis") as caught:
        unseen = model.predict_proba(penguins.assign(island="Atlantis"))
    assert caught[0].filename == __file__
    with pytest.warns(SortalWarning, match="Absent.*island"):
        assert np.array_equal(model.predict_proba(penguins.drop(columns="island")), unseen)
    with pytest.raises(InputError, match="row 1.*body_mass_g"):
        model.predict(penguins.assign(body_mass_g="heavy"))
