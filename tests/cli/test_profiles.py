"""profiles.csv, and the table with its classes."""

import csv
import gzip
import json

import numpy as np
import pandas as pd
import pytest

from conftest import ROOT

PENGUINS = ROOT / "examples" / "penguins" / "penguins.csv"


def assert_profiles_match(folder, table):
    labels = pd.read_csv(folder / "labels.csv")["class"].reindex(table.index)
    profiles = pd.read_csv(folder / "profiles.csv", dtype={"value": str}).fillna({"column": ""})
    assert [name for name in dict.fromkeys(profiles["column"]) if name] == list(table)
    groups = {"all": table} | {f"class_{k}": rows for k, rows in table.groupby(labels.to_numpy())}
    assert list(profiles)[3:] == list(groups)
    for name, rows in groups.items():
        for column, statistic, value, figure in profiles[["column", "statistic", "value", name]].to_numpy():
            if not column:
                expected = len(rows) / (len(table) if statistic == "share" else 1)
            elif statistic == "share":
                expected = (rows[column].dropna().astype(str) == value).mean()
            elif statistic == "missing":
                expected = rows[column].isna().mean()
            else:
                expected = rows[column].agg({"mean": "mean", "deviation": "std"}[statistic])
            assert figure == pytest.approx(expected, rel=1e-4, abs=1e-5, nan_ok=True), (name, column, statistic)


def test_profiles_are_those_of_the_labelled_rows(fit):
    run = fit(PENGUINS, "--objective", "partition", "--describe", "species,body_mass_g")
    assert_profiles_match(run.folder, pd.read_csv(PENGUINS))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Weights, a spike, far values and a large offset. The frame has each row as often as its weight."""
    rng = np.random.default_rng(0)
    kind = rng.random(600) < 0.4
    table = pd.DataFrame({f"x{i}": rng.normal(6 * kind).round(2) for i in range(3)})
    table["spiked"] = np.where(rng.random(600) < 0.5, 0, rng.normal(50 + 20 * kind, 3).round(1))
    table["far"] = np.where(rng.random(600) < 0.02, rng.normal(0, 1e6, 600), rng.normal(0, 1, 600)).round(2)
    table["offset"] = rng.normal(1e7 + kind).round(2)
    weights = rng.integers(1, 4, 600)
    path = tmp_path_factory.mktemp("awkward") / "table.csv"
    table.assign(weight=weights).to_csv(path, index=False)
    return table.loc[table.index.repeat(weights)], [path, "--weights", "weight", "--objective", "partition"]


def test_deviations_are_right_for_awkward_columns_and_after_an_update(fit, sortal, awkward, tmp_path):
    table, options = awkward
    run = fit(*options, "--classes", 2)
    assert_profiles_match(run.folder, table)
    means = pd.read_csv(run.folder / "profiles.csv").query("column == 'offset' and statistic == 'mean'")
    assert means["all"].item() == pytest.approx(table["offset"].mean(), abs=1e-3)
    sortal("update", run.folder, options[0], "-o", tmp_path / "next", "--save-table")
    assert_profiles_match(tmp_path / "next", table)
    assert pd.read_csv(tmp_path / "next/classified.csv")["class"].equals(
        pd.read_csv(tmp_path / "next/labels.csv")["class"]
    )


def test_processes_agree_on_the_profiles_and_the_drawings(fit, mpi_fit, awkward):
    options = [*awkward[1], "--classes", 2, "--describe", "x2"]
    runs = fit(*options), mpi_fit(2, *options, "--mpi", "rows")
    assert len({(run.folder / "profiles.csv").read_text() for run in runs}) == 1
    assert len({(run.folder / "report.html").read_text().split("<h2>Search")[0] for run in runs}) == 1


def cells_of(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def test_the_saved_table_keeps_every_cell_as_it_was_written(fit, tmp_path):
    rng = np.random.default_rng(0)
    lines = [["id", "Class", "size", "answer", "remark"]]
    for row in range(200):
        size = "NA" if row == 5 else "" if row == 6 else f"{rng.normal(10 * (row % 2)):.2f}0"
        answer = rng.choice([["Yes", "yes"], ["No", "NO"]][row % 2])
        lines.append([f"{row:05}", "ab"[row % 2], size, answer, "=1+1" if row == 7 else f'"a", line\n{row}'])
    with open(tmp_path / "first.csv", "w", newline="") as first, gzip.open(tmp_path / "second.csv.gz", "wt") as second:
        csv.writer(first).writerows([*lines[:101], [""] * 5])
        csv.writer(second, lineterminator="\n").writerows([lines[0], *lines[101:]])
    run = fit(tmp_path / "first.csv", tmp_path / "second.csv.gz", "--save-table")
    saved, labels = cells_of(run.folder / "classified.csv"), cells_of(run.folder / "labels.csv")
    lines[8][-1] = "'=1+1"
    assert [line[:-2] for line in saved] == lines and saved[0][-2:] == ["sortal_class", "sortal_probability"]
    at = labels[0].index("class")
    assert [line[-2:] for line in saved[1:]] == [line[at : at + 2] for line in labels[1:]]


def test_negative_numbers_with_decimal_commas_stay_numbers(fit, tmp_path):
    lines = [["a", "b"], *([f"-{row},5", f"{row % 7},25"] for row in range(40))]
    (tmp_path / "table.csv").write_text("".join(";".join(line) + "\n" for line in lines))
    run = fit(tmp_path / "table.csv", "--save-table")
    assert [line[:2] for line in cells_of(run.folder / "classified.csv")] == lines


def test_the_table_can_be_added_to_a_run_but_replaces_no_file_of_the_users(sortal, fit):
    run = fit(PENGUINS, "--classes", 2)
    again = ["fit", PENGUINS, "--classes", 2, "-o", run.folder, "--save-table"]
    (own := run.folder / "classified.csv").write_text("mine")
    assert "--overwrite" in sortal(*again, status=2).stderr and own.read_text() == "mine"
    own.unlink()
    sortal(*again)
    assert len(cells_of(own)) == 345 and own.name in json.loads((run.folder / "summary.json").read_text())["files"]


def test_saving_the_table_is_refused_at_once_where_it_cannot_work(sortal, mpi_fit, tmp_path):
    assert "add -o DIR" in sortal("fit", PENGUINS, "--save-table", status=2).stderr
    piped = sortal("fit", "-", "--save-table", "-o", tmp_path / "out", input=PENGUINS.read_text(), status=2)
    assert "not a pipe" in piped.stderr and not (tmp_path / "out").exists()
    assert "--mpi rows" in mpi_fit(2, PENGUINS, "--mpi", "rows", "--save-table", status=2).stderr
