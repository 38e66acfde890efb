"""Parquet and Arrow files. Most of these tests need a build that found Arrow, as that of scripts/test does."""

import json
import shutil
import struct
import subprocess
import uuid

import pandas
import polars
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet
import pytest

QUICK = ("--classes", 2, "--strategy", "split-merge", "--effort", "quick", "--threads", 1)


@pytest.fixture
def with_arrow(program):
    if not (program.parent / "libsortal_parquet.so").exists():
        pytest.skip("this build has no Arrow")


@pytest.fixture(scope="module")
def text(plant):
    return plant("mixed", rows=600, classes=2, categorical=8, real=1).csv


@pytest.fixture(scope="module")
def table(text):
    return pyarrow.csv.read_csv(text, convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True))


@pytest.fixture
def parts(table, tmp_path):
    """The table in two files, with groups of odd sizes and the columns in different orders."""
    pyarrow.parquet.write_table(table[:340], tmp_path / "a.parquet", row_group_size=140)
    pyarrow.parquet.write_table(table[340:].select(table.column_names[::-1]), tmp_path / "b.parquet")
    return tmp_path / "a.parquet", tmp_path / "b.parquet"


def test_a_build_without_arrow_says_how_to_get_it(program, parts, tmp_path):
    done = subprocess.run([shutil.copy(program, tmp_path), "fit", parts[0]], capture_output=True, text=True)
    assert done.returncode == 2 and "a Parquet file" in done.stderr and "environment.yml" in done.stderr


def test_both_formats_give_the_labels_of_the_text(with_arrow, fit, mpi_fit, text, table, parts, tmp_path):
    expected = fit(text, *QUICK).labels
    pyarrow.feather.write_feather(table, tmp_path / "table.arrow", chunksize=220)
    for paths in (parts, [tmp_path / "table.arrow"]):
        assert fit(*paths, *QUICK).labels.equals(expected)
        assert mpi_fit(3, *paths, *QUICK, "--mpi", "rows").labels.equals(expected)


def test_predict_reads_parquet(with_arrow, sortal, fit, text, parts):
    model = fit(text, *QUICK).folder / "model.json"
    assert sortal("predict", model, *parts, "-o", "-").stdout == sortal("predict", model, text, "-o", "-").stdout


def test_bad_files_are_named(with_arrow, sortal, text, table, parts):
    assert "one format" in sortal("fit", parts[0], text, status=2).stderr
    pyarrow.parquet.write_table(table.rename_columns(["other", *table.column_names[1:]]), parts[1])
    assert "the column 'c0'" in sortal("fit", *parts, status=2).stderr
    parts[1].write_bytes(parts[1].read_bytes()[:-20])
    assert "b.parquet cannot be read" in sortal("fit", *parts, status=2).stderr


@pytest.fixture(scope="module")
def labels_of_text(fit, text):
    return fit(text, *QUICK).labels


def columns_of(sortal, *paths, **options):
    columns = json.loads(sortal("inspect", *paths, "--json", **options).stdout)["columns"]
    return {column["name"]: column for column in columns}


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_text_is_read_in_every_encoding(with_arrow, fit, table, parts, labels_of_text, encoding):
    words = {field.name: encoding for field in table.schema if field.type == pyarrow.string()}
    assert words
    options = {"use_dictionary": False, "column_encoding": words, "data_page_version": "2.0", "store_schema": False}
    pyarrow.parquet.write_table(table[340:], parts[1], **options)
    assert fit(*parts, *QUICK).labels.equals(labels_of_text)


def test_a_page_that_fails_its_checksum_is_refused(with_arrow, sortal, tmp_path):
    path = tmp_path / "sizes.parquet"
    table = pyarrow.table({"size": [row / 8 for row in range(100)]})
    pyarrow.parquet.write_table(table, path, compression="none", use_dictionary=False, write_page_checksum=True)
    sortal("inspect", path)
    path.write_bytes(path.read_bytes().replace(struct.pack("<d", 5.125), struct.pack("<d", 5.126)))
    error = sortal("inspect", path, status=2).stderr
    assert "sizes.parquet cannot be read" in error and "checksum" in error


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, pyarrow.feather.write_feather])
@pytest.mark.parametrize("null_type", [pyarrow.null(), pyarrow.float64(), pyarrow.int32(), pyarrow.string()], ids=str)
@pytest.mark.parametrize("null_first", [True, False])
def test_a_column_may_be_null_in_one_part(with_arrow, sortal, tmp_path, write, null_type, null_first):
    nulls = pyarrow.nulls(3, null_type)
    write(pyarrow.table({"town": nulls, "size": nulls, "kind": list("aba")}), tmp_path / "blank")
    write(pyarrow.table({"town": ["Ely", "Rye", "Ely"], "size": [1.5, 2.5, 9], "kind": list("bba")}), tmp_path / "full")
    rows = [",,a\n,,b\n,,a\n", "Ely,1.5,b\nRye,2.5,b\nEly,9,a\n"][:: 1 if null_first else -1]
    (tmp_path / "whole.csv").write_text("town,size,kind\n" + "".join(rows))
    paths = [tmp_path / "blank", tmp_path / "full"][:: 1 if null_first else -1]
    assert columns_of(sortal, *paths) == columns_of(sortal, tmp_path / "whole.csv")


def test_parts_may_store_a_column_differently_but_not_hold_other_things(with_arrow, sortal, tmp_path):
    parts = {
        "a": {"size": pyarrow.array([1, 2], pyarrow.int8()), "town": pyarrow.array(["Ely", "Rye"]).dictionary_encode()},
        "b": {"size": [2.0, None], "town": pyarrow.array(["Rye", "Ely"], pyarrow.large_string())},
        "c": {"size": ["big", None], "town": ["Ely", "Ely"]},
        "d": {"size": [1, 2], "town": ["Ely", "Ely"], "extra": [1, 2]},
    }
    for name, columns in parts.items():
        pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / name)
    (tmp_path / "whole.csv").write_text("size,town\n1,Ely\n2,Rye\n2,Rye\n,Ely\n")
    assert columns_of(sortal, "a", "b", cwd=tmp_path) == columns_of(sortal, "whole.csv", cwd=tmp_path)
    assert "b and c differ in the type of 'size'" in sortal("inspect", "a", "b", "c", cwd=tmp_path, status=2).stderr
    assert "'extra', which only the second has" in sortal("inspect", "a", "d", cwd=tmp_path, status=2).stderr


def test_the_folders_of_a_partitioned_table_are_columns(with_arrow, sortal, fit, mpi_fit, table, tmp_path):
    frame = table.to_pandas().assign(region=["North/East", "Sør", None] * 200, wave=[1] * 300 + [2] * 300)
    folder = tmp_path / "survey"
    frame.to_parquet(folder, partition_cols=["region", "wave"], index=False)
    (folder / "_SUCCESS").touch()
    (folder / ".notes").mkdir()
    (folder / ".notes" / "todo.txt").write_text("not rows")
    frame.sort_values(["region", "wave"], kind="stable").to_csv(tmp_path / "whole.csv", index=False)
    expected = fit(tmp_path / "whole.csv", *QUICK)
    files = sorted(folder.glob("*/*/*.parquet"))
    assert len(files) == 6
    for paths in ([folder], files):
        assert columns_of(sortal, *paths) == columns_of(sortal, tmp_path / "whole.csv")
        assert fit(*paths, *QUICK).labels.equals(expected.labels)
    assert mpi_fit(2, folder, *QUICK, "--mpi", "rows").labels.equals(expected.labels)
    one_part = sortal("predict", expected.folder, files[0])
    assert "Absent" not in one_part.stderr
    assert sortal("predict", expected.folder, folder).stdout.startswith(one_part.stdout)
    (folder / "region=West").mkdir()
    (folder / "region=West" / "late.csv").write_text("a,b\n1,2\n")
    assert "late.csv is not" in sortal("inspect", folder, status=2).stderr


def test_a_key_that_the_files_hold_too_is_one_column(with_arrow, sortal, table, tmp_path):
    frame = polars.from_arrow(table).with_columns(wave=polars.Series([1, 2] * 300))
    frame.write_parquet(tmp_path / "survey", partition_by="wave")
    assert list(columns_of(sortal, tmp_path / "survey")) == frame.columns


def test_uuids_are_ids_in_their_usual_spelling(with_arrow, fit, table, tmp_path):
    ids = [uuid.uuid5(uuid.NAMESPACE_OID, str(row)) for row in range(len(table))]
    column = pyarrow.array([one.bytes for one in ids], pyarrow.uuid())
    pyarrow.parquet.write_table(table.append_column("visit", column), tmp_path / "visits.parquet", row_group_size=250)
    assert fit(tmp_path / "visits.parquet", *QUICK).labels["visit"].tolist() == list(map(str, ids))


CODES = [100 + row * 7 % 30 for row in range(300)]
DIGITS = list(map(str, CODES))


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (pandas.DataFrame({"code": CODES}, dtype="category").to_parquet, "categorical"),
        (pandas.DataFrame({"code": DIGITS}, dtype="category").to_parquet, "categorical"),
        (pandas.DataFrame({"code": CODES}, dtype="category").to_feather, "categorical"),
        (polars.DataFrame({"code": DIGITS}).cast(polars.Categorical).write_parquet, "categorical"),
        (polars.DataFrame({"code": DIGITS}).cast(polars.Enum(sorted(set(DIGITS)))).write_parquet, "categorical"),
        (polars.DataFrame({"code": DIGITS}).cast(polars.Categorical).write_ipc, "categorical"),
        (pandas.DataFrame({"code": DIGITS}).to_parquet, "count"),
        (pandas.DataFrame({"code": CODES}).to_parquet, "count"),
    ],
)
def test_codes_are_categorical_if_they_were_written_as_categories(with_arrow, sortal, tmp_path, write, expected):
    write(tmp_path / "codes")
    assert columns_of(sortal, tmp_path / "codes")["code"]["type"] == expected


def test_a_pandas_index_is_not_modelled(with_arrow, fit, mpi_fit, table, labels_of_text, tmp_path):
    frame = table.to_pandas()
    frame.set_axis(pandas.Index(CODES * 2, name="batch")).to_parquet(tmp_path / "named")
    frame[:300].to_parquet(tmp_path / "range")
    frame[300:].set_axis(CODES).to_parquet(tmp_path / "unnamed")
    named, parts = fit(tmp_path / "named", *QUICK), [tmp_path / "range", tmp_path / "unnamed"]
    assert named.labels["batch"].tolist() == CODES * 2
    for done in (named, fit(*parts, *QUICK), mpi_fit(2, *parts, *QUICK, "--mpi", "rows")):
        assert done.labels[labels_of_text.columns].equals(labels_of_text)


def test_ordered_categories_keep_their_order(with_arrow, fit, mpi_fit, tmp_path):
    levels = ["low", "unused", "middle", "high"]
    cells = ["high"] * 40 + ["middle", "low"] * 40
    frame = pandas.DataFrame(
        {"a": pandas.Categorical(cells, levels, ordered=True), "b": pandas.Categorical(cells, levels)}
    )
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=40)
    frame.to_feather(tmp_path / "t.arrow")
    for fitted in (fit(tmp_path / "t.arrow", *QUICK), mpi_fit(2, tmp_path / "t.parquet", *QUICK, "--mpi", "rows")):
        a, b = json.loads((fitted.folder / "model.json").read_text())["columns"]
        assert (a["values"], a["ranks"], a["ordered"]) == (["low", "middle", "high"], [0, 1, 2], True)
        assert b["values"] == ["high", "low", "middle"] and "ranks" not in b
