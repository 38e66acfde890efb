"""Files of SPSS, Stata and SAS: their labels, measures, missing codes, dates and encodings."""

import datetime
import gzip
import io
import json
import struct

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import sas_files

QUICK = ("--classes", 2, "--effort", "quick", "--threads", 1)
ROWS = 300
AGREEMENT = {1: "Never", 2: "Rarely", 3: "Often", 4: "Always"}
ITEMS = ["q1", "q2", "q3", "q4"]


@pytest.fixture(scope="module")
def codes():
    """Two classes that answer at opposite ends. One answer in 20 to the first item is missing."""
    random = np.random.default_rng(3)
    high = random.random(ROWS) < 0.4
    items = {name: 1.0 + random.binomial(3, np.where(high, 0.85, 0.15)) for name in ITEMS}
    items["q1"][::20] = np.nan
    town = random.choice(["Oslo", "Bergen"], ROWS)
    return pd.DataFrame(items | {"mass": np.round(random.normal(60 + 10 * high, 5), 1), "town": town})


def labelled(codes):
    return codes.assign(**{name: codes[name].map(AGREEMENT) for name in ITEMS})


def write_sav(path, codes, **options):
    options = {"variable_value_labels": dict.fromkeys(ITEMS, AGREEMENT | {9: "Refused"})} | options
    pyreadstat.write_sav(codes.fillna({"q1": 9}), path, missing_ranges={"q1": [{"lo": 8, "hi": 9}]}, **options)


def write_stata(path, codes, version):
    codes.to_stata(path, write_index=False, version=version, value_labels=dict.fromkeys(ITEMS, AGREEMENT))


def write_sas(path, codes):
    sas_files.write_table(path, codes, dict.fromkeys(ITEMS, "AGREE"))
    sas_files.write_catalogue(path.with_name("formats.sas7bcat"), {"AGREE": AGREEMENT})


WITH_LABELS = {
    "t.sav": write_sav,
    "rows.sav": lambda path, codes: write_sav(path, codes, row_compress=True),
    "t.zsav": lambda path, codes: write_sav(path, codes, compress=True),
    "114.dta": lambda path, codes: write_stata(path, codes, 114),
    "118.dta": lambda path, codes: write_stata(path, codes, 118),
    "t.sas7bdat": write_sas,
}
WRITERS = WITH_LABELS | {
    "t.por": lambda path, codes: pyreadstat.write_por(codes.rename(columns=str.upper), path),
    "5.xpt": lambda path, codes: pyreadstat.write_xport(codes, path, file_format_version=5),
    "8.xpt": lambda path, codes: pyreadstat.write_xport(codes, path, file_format_version=8),
}


@pytest.fixture(scope="module")
def files(codes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    for name, write in WRITERS.items():
        write(folder / name, codes)
    codes.to_csv(folder / "codes.csv", index=False)
    labelled(codes).to_csv(folder / "labels.csv", index=False)
    return folder


def columns_of(fitted):
    return {column["name"]: column for column in json.loads((fitted.folder / "model.json").read_text())["columns"]}


def read_back(fit, path, *options):
    """The table as `fit` read it, with the notes."""
    fitted = fit(path, "--classes", 1, "--effort", "quick", "--save-table", *options)
    table = pd.read_csv(fitted.folder / "classified.csv", keep_default_na=False, dtype=str)
    return table.iloc[:, :-2], columns_of(fitted), " ".join(fitted.summary["notes"])


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_fit_of_its_codes_under_its_labels(fit, files, name):
    expected, found = fit(files / "codes.csv", *QUICK), fit(files / name, *QUICK)
    assert found.labels.equals(expected.labels)
    assert found.summary["bits"] == expected.summary["bits"]
    first = next(iter(columns_of(found).values()))
    assert first["values"] == (list(AGREEMENT.values()) if name in WITH_LABELS else ["1", "2", "3", "4"])
    assert first["missing"] == ROWS // 20


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_cut_short_is_refused(sortal, files, tmp_path, name):
    whole = (files / name).read_bytes()
    for size in (len(whole) // 4, len(whole) * 3 // 5 // 80 * 80, len(whole) - 150):
        (tmp_path / name).write_bytes(whole[:size])
        assert "cut short" in sortal("inspect", tmp_path / name, status=2).stderr


def test_a_model_matches_codes_or_labels_as_it_knows_them(sortal, fit, files):
    for training in ("codes.csv", "labels.csv"):
        model = fit(files / training, *QUICK).folder
        expected = sortal("predict", model, files / training, "-o", "-")
        assert sortal("predict", model, files / "t.sav", "-o", "-").stdout == expected.stdout


def test_several_files_and_processes_make_one_table(fit, mpi_fit, files, codes, tmp_path):
    write_sav(tmp_path / "a.sav", codes[:110])
    write_stata(tmp_path / "b.dta", codes[110:].iloc[:, ::-1], 118)
    expected = fit(files / "t.sav", *QUICK).labels
    assert fit(tmp_path / "a.sav", tmp_path / "b.dta", *QUICK).labels.equals(expected)
    assert mpi_fit(3, tmp_path / "a.sav", tmp_path / "b.dta", *QUICK, "--mpi", "rows").labels.equals(expected)


def test_the_measure_gives_the_order_and_an_update_keeps_it(sortal, fit, files, codes, tmp_path):
    write_sav(tmp_path / "t.sav", codes, variable_measure={"q1": "ordinal", "q2": "nominal"})
    fitted = fit(tmp_path / "t.sav", *QUICK, "--ordinal", "q4")
    sortal("update", fitted.folder, files / "labels.csv", "-o", tmp_path / "new")
    for folder in (fitted.folder, tmp_path / "new"):
        columns = json.loads((folder / "model.json").read_text())["columns"][:4]
        assert [column.get("ordered", False) for column in columns] == [True, False, False, True]
        assert [column["values"] for column in columns] == [list(AGREEMENT.values())] * 4
        assert columns[0]["ranks"] == [0, 1, 2, 3] and "ranks" not in columns[1]


def test_options_name_a_code_or_its_label(fit, files, codes):
    for missing in ("4", "Always"):
        assert columns_of(fit(files / "t.sav", *QUICK, "--missing", missing))["q2"]["missing"] == sum(codes.q2 == 4)
    table, columns, _ = read_back(fit, files / "t.sav", "--real", "q2")
    assert columns["q2"]["scale"]["high"] == 4 and list(table.q3) == list(labelled(codes).q3)


def test_labels_on_some_values(fit, tmp_path):
    frame = pd.DataFrame(
        {
            "age": [18, *range(18, 88), 89, 98, 99, 99],
            "scale": [i % 5 for i in range(75)],
            "why": [1, 2, 3] * 25,
            "sex": ["m", "f", "x"] * 25,
        }
    )
    labels = {
        "age": {89: "89 or older", 98: "Don't know", 99: "Refused"},
        "scale": {0: "Left", 4: "Right"},
        "why": {1: "Other", 2: "Other", 3: "N/A"},
        "sex": {"m": "Man", "f": "Woman"},
    }
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels, missing_ranges={"sex": ["x"]})
    _, columns, notes = read_back(fit, tmp_path / "t.sav")
    assert (columns["age"]["scale"]["high"], columns["age"]["missing"]) == (89, 3) and "'99' in 2 cells" in notes
    assert columns["scale"]["values"] == ["Left", "1", "2", "3", "Right"]
    assert columns["why"]["values"] == ["Other (1)", "Other (2)", "N/A"]
    assert (columns["sex"]["values"], columns["sex"]["missing"]) == (["Woman", "Man"], 25)


def test_dates_are_dates_and_not_amounts(fit, tmp_path):
    days = [datetime.date(1955, 1, 31) + datetime.timedelta(400 * i) for i in range(30)]
    moments = [datetime.datetime.combine(day, datetime.time(13, 5, 59)) for day in days]
    frame = pd.DataFrame({"day": days, "moment": moments, "x": np.arange(30) % 3})
    for name, write in {
        "sav": pyreadstat.write_sav,
        "dta": pyreadstat.write_dta,
        "xpt": pyreadstat.write_xport,
    }.items():
        write(frame, tmp_path / name)
        table, columns, _ = read_back(fit, tmp_path / name)
        assert list(table.day) == list(map(str, days)) and list(table.moment) == list(map(str, moments))
        assert columns["day"]["type"] == columns["moment"]["type"] == "timestamp"
    frame.drop(columns="day").to_stata(tmp_path / "months", convert_dates={"moment": "tm"}, write_index=False)
    assert list(read_back(fit, tmp_path / "months")[0].moment) == [str(day.replace(day=1)) for day in days]


def test_encodings(sortal, fit, tmp_path):
    towns = ["Tromsø", "Bodø"] * 5
    frame = pd.DataFrame({"town": towns})
    frame.to_stata(tmp_path / "old.dta", version=114, write_index=False)
    assert list(read_back(fit, tmp_path / "old.dta")[0].town) == towns
    pyreadstat.write_xport(frame, tmp_path / "t.xpt")
    (tmp_path / "t.xpt").write_bytes((tmp_path / "t.xpt").read_bytes().replace("ø".encode(), b"\xf8 "))
    assert "--encoding" in sortal("inspect", tmp_path / "t.xpt", status=2).stderr
    assert list(read_back(fit, tmp_path / "t.xpt", "--encoding", "windows-1252")[0].town) == towns


def test_the_weight_of_an_spss_file_is_used(fit, codes, tmp_path):
    weighted = pd.concat([pd.Series(0.5 + np.arange(ROWS) % 3, name="w"), codes], axis=1)
    write_sav(tmp_path / "t.sav", weighted)
    expected = fit(tmp_path / "t.sav", *QUICK, "--weights", "w")
    content = bytearray((tmp_path / "t.sav").read_bytes())
    struct.pack_into("<i", content, 76, 1)  # The header's index of the weight.
    (tmp_path / "t.sav").write_bytes(content)
    assert fit(tmp_path / "t.sav", *QUICK).summary["bits"] == expected.summary["bits"]
    assert fit(tmp_path / "t.sav", *QUICK, "--ignore", "w").summary["weight_kind"] is None


def test_a_catalogue_may_be_given_among_the_files(sortal, fit, codes, tmp_path):
    sas_files.write_table(tmp_path / "t.sas7bdat", codes, {"q1": "AGREE"})
    sas_files.write_catalogue(tmp_path / "other.sas7bcat", {"AGREE": AGREEMENT})
    fitted = fit(tmp_path / "t.sas7bdat", tmp_path / "other.sas7bcat", *QUICK)
    assert columns_of(fitted)["q1"]["values"] == list(AGREEMENT.values())
    assert "only labels" in sortal("inspect", tmp_path / "other.sas7bcat", status=2).stderr


def test_what_cannot_be_read_is_named(sortal, files):
    packed = gzip.compress((files / "t.sav").read_bytes())
    assert b"SPSS file, which cannot be read from a pipe" in sortal("inspect", "-", input=packed, status=2).stderr
    assert "one format" in sortal("inspect", files / "t.sav", files / "codes.csv", status=2).stderr


def test_impute_fills_cells_with_labels(sortal, fit, files, codes):
    filled = pd.read_csv(
        io.StringIO(sortal("impute", fit(files / "t.sav", *QUICK).folder, files / "t.sav", "-o", "-").stdout)
    )
    assert set(filled.q1) == set(AGREEMENT.values())
    assert filled[codes.q1.notna()].equals(labelled(codes).dropna())
