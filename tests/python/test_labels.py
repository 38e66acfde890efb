"""Columns, values and classes keep the labels that the user gave them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sortal import Classifier, Clusterer, CsvFile, InputError, SortalWarning, load

TRUTH = np.arange(150) % 3
LABELS = {
    "default": [0, 1, 2, 3],
    "from 1": [1, 2, 3, 4],
    "with gaps": [0, 2, 3, 7],
    "reversed": [3, 2, 1, 0],
    "digits": ["1", "2", "3", "4"],
    "floats": [0.5, 1.0, 1.5, 2.0],
    "pairs": [("a", 1), ("a", 2), ("b", 1), ("b", 2)],
    "padded": [" a", "b ", "e\u0301", "d"],
}


def measurements(labels):
    """Each column has a scale of its own, so none can stand in for another."""
    cells = (8 * TRUTH[:, None] + np.random.default_rng(0).normal(size=(150, 4))) * [1, -10, 100, -1000]
    return pd.DataFrame(cells.round(2), columns=pd.Index(labels))


def kept_by(way, model, tmp_path):
    if way == "file":
        model.save(tmp_path / "model.json")
        return load(tmp_path / "model.json")
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("way", ["pickle", "file"])
@pytest.mark.parametrize("kind", LABELS)
def test_columns_are_matched_and_returned_by_label(kind, way, tmp_path):
    labels = LABELS[kind]
    frame = measurements(labels)
    model = kept_by(way, Clusterer(3).fit(frame), tmp_path)
    for gone in labels:
        blanked = frame.copy()
        blanked[gone] = np.nan
        with pytest.warns(SortalWarning, match="Absent"):
            assert np.array_equal(model.score_samples(frame.drop(columns=gone)), model.score_samples(blanked))
        assert np.corrcoef(model.impute(blanked.iloc[:, ::-1])[gone], frame[gone])[0, 1] > 0.9
    expected = model.score_samples(frame.to_numpy())
    assert np.array_equal(model.score_samples(frame.iloc[:, [2, 0, 3, 1]]), expected)
    assert np.array_equal(
        model.score_samples(pd.concat([frame.iloc[:, :1].set_axis([9], axis=1), frame], axis=1)), expected
    )
    assert np.array_equal(model.score_samples(frame.iloc[0].to_dict()), expected[:1])
    assert model.sample(2)[0].columns.tolist() == labels
    assert model.profiles().index.get_level_values("column").tolist() == labels
    assert model.ask(frame, 1).columns.name == labels[1]


def test_default_labels_meet_their_text_and_leave_other_names_to_position():
    frame = measurements(LABELS["default"])
    model = Clusterer(3).fit(frame)
    expected = model.score_samples(frame)
    for same in (pa.table(frame[[3, 1, 0, 2]]), frame.set_axis(list("abcd"), axis=1), frame.join(frame[0].rename(4))):
        assert np.array_equal(model.score_samples(same), expected)
    assert np.array_equal(Clusterer(3).fit(pa.table(frame)).score_samples(frame[[3, 1, 0, 2]]), expected)
    assert np.array_equal(Clusterer(3).fit(frame.set_axis(list("abcd"), axis=1)).score_samples(frame), expected)


def test_a_model_of_a_matrix_numbers_its_columns_from_0():
    frame = measurements(LABELS["default"])
    model = Clusterer(3).fit(frame.to_numpy())
    with pytest.warns(SortalWarning, match="Absent"):
        assert np.array_equal(model.predict(frame.drop(columns=0)), model.labels_)
    with pytest.warns(SortalWarning, match="matched by position"):
        assert np.array_equal(model.predict(frame.set_axis([3, 2, 1, 0], axis=1)), model.labels_)
    with pytest.raises(InputError, match="has 3 features"):
        model.predict(pd.DataFrame(frame.to_numpy()[:, 1:]))


def test_labels_hold_in_updates_merges_intervals_and_costs():
    frame = measurements(LABELS["default"])
    model = Clusterer(3).fit(frame)
    assert model.merged(2).sample()[0].columns.tolist() == [0, 1, 2, 3]
    assert model.bootstrap(frame[[3, 2, 1, 0]], 2)["column"].dropna().unique().tolist() == [0, 1, 2, 3]
    utilities = pd.DataFrame({0: [10, 0], "other": [-10, 0]}, index=["bet", "pass"])
    plan = model.decide(frame[:1] * np.nan, utilities, costs={0: 0.1, 3: 100})
    assert plan["measure"].tolist() == [0] and plan["gain_0"][0] > 0 > plan["gain_3"][0]
    before = model.labels_
    assert np.array_equal(model.update(frame[[3, 2, 1, 0]]).labels_, before)
    for same in (frame, frame[[1, 0, 3, 2]]):
        assert np.array_equal(model.predict(same), before)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["1", "2", "10"]),
        np.array(["true", "false", "false"], dtype=object),
        np.array(["1.5", "2.0", "1e3"], dtype=object),
        np.array([1.0, 2.0, 3.0]),
        np.array([2**63 + 1, 2**63 + 2, 5], dtype=np.uint64),
        np.array([1, "two", 3], dtype=object),
        np.array(["2024-01-01", "2024-02-01", "2024-03-01"], dtype="M8[s]"),
    ],
    ids=str,
)
def test_saved_labels_come_back_as_they_were_given(labels, tmp_path, sortal):
    frame = pd.DataFrame(dict.fromkeys("abcd", TRUTH))
    model = Classifier().fit(frame, labels[TRUTH])
    found = kept_by("file", model, tmp_path).predict(frame)
    assert list(map(repr, found.tolist())) == list(map(repr, labels[TRUTH].tolist()))
    frame.to_csv(tmp_path / "rows.csv", index=False)
    assert len(sortal("predict", tmp_path / "model.json", tmp_path / "rows.csv").stdout.splitlines()) == 151


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, pa.table])
def test_text_of_digits_stays_text(form, tmp_path):
    columns = {"group": [str(k) for k in TRUTH], "grade": [str(k + 7) for k in TRUTH], "floor": TRUTH}
    table = form(columns)
    fitted = Classifier().fit(table, "group")
    for model in (fitted, kept_by("file", fitted, tmp_path)):
        assert model.predict(table).tolist() == columns["group"]
        assert model.ask(table, "grade").columns.tolist() == ["7", "8", "9"]
        drawn = model.sample(50)[0]
        assert (set(drawn["grade"]), set(drawn["floor"])) == ({"7", "8", "9"}, {0, 1, 2})


def test_a_pickle_quotes_no_row_unless_asked():
    frame = measurements(list("abcd")).assign(patient_id=[f"secret-{row}" for row in range(150)])
    frame.loc[7, "a"] = 12.34
    with pytest.warns(SortalWarning, match="patient_id"):
        models = [Clusterer(3, quote_rows=asked).fit(frame) for asked in (False, True)]
        models += [Classifier(quote_rows=asked).fit(frame, TRUTH) for asked in (False, True)]
    assert [b"secret-" in pickle.dumps(model) for model in models] == [False, True] * 2
    assert ["12.34" in model.report().html for model in models] == [False, True] * 2


def test_default_labels_are_matched_in_a_file_with_or_without_them(tmp_path):
    frame = measurements(LABELS["default"])
    model = Clusterer(3).fit(frame)
    frame[[2, 0, 3, 1]].to_csv(tmp_path / "labelled.csv", index=False)
    frame.to_csv(tmp_path / "bare.csv", index=False, header=False)
    for file in (CsvFile(tmp_path / "labelled.csv", header=True), CsvFile(tmp_path / "bare.csv", header=False)):
        assert np.array_equal(model.score_samples(file), model.score_samples(frame))
