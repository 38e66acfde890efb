"""Parquet and Arrow files. Most of these tests need a build that found Arrow, as that of environment.yml does."""

import shutil
import subprocess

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
