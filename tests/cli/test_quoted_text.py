"""The user's own text in what is written: guarded in CSV files, and kept out of the report."""

import io

import numpy as np
import pandas as pd
import pytest

NOTE = "--raw-text"


def swabs(prefix):
    rng = np.random.default_rng(3)
    kind = rng.integers(0, 2, 300)
    tests = {f"test{i}": np.where(rng.random(300) < 0.1 + 0.8 * kind, prefix + "ve", "clear") for i in range(6)}
    table = pd.DataFrame({"id": [f"{prefix}person{row}" for row in range(300)], **tests})
    table[f"{prefix}log(p)"] = np.round(rng.normal(10 + 5 * kind), 3)
    table.iloc[7, -1] = 19.141
    return table


@pytest.fixture(scope="module")
def guarded(fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("swabs") / "swabs.csv"
    swabs("-").to_csv(path, index=False)
    return path, fit(path, "--quiet")


def test_guarded_ids_get_a_note_and_raw_ones_join_back(fit, guarded):
    path, usual = guarded
    ids = pd.read_csv(path)["id"]
    assert usual.labels["id"].equals("'" + ids) and usual.stderr.count(NOTE) == 1
    raw = fit(path, "--raw-text")
    assert raw.labels["id"].equals(ids) and NOTE not in raw.stderr


@pytest.mark.parametrize("command", ["predict {} {}", "impute {} {}", "ask {} test0 --data {}", "sample {}"])
def test_every_command_notes_the_guard_and_can_leave_it_out(sortal, guarded, command):
    path, run = guarded
    words = command.format(run.folder, path).split()
    usual, raw = sortal(*words), sortal(*words, "--raw-text")
    assert "'-" in usual.stdout and usual.stderr.count(NOTE) == 1
    assert raw.stdout == usual.stdout.replace("'-", "-") and NOTE not in raw.stderr
    assert len(pd.read_csv(io.StringIO(raw.stdout))) >= 300


def test_one_note_speaks_for_all_processes(mpi_fit, tmp_path):
    table = swabs("")
    table.loc[299, "id"] = "@last"
    table.to_csv(tmp_path / "swabs.csv", index=False)
    assert mpi_fit(2, tmp_path / "swabs.csv", "--mpi", "rows").stderr.count(NOTE) == 1


def test_plain_text_gets_no_note_and_is_quoted_in_the_report_only_on_request(sortal, fit, tmp_path):
    swabs("").to_csv(path := tmp_path / "swabs.csv", index=False)
    run = fit(path, "--classes", 2)
    assert NOTE not in run.stderr
    for name in ("report.html", "summary.json"):
        text = (run.folder / name).read_text()
        assert "person" not in text and "19.141" not in text
    assert "log(p)" in (run.folder / "report.html").read_text().split("The most surprising")[1]

    sortal("fit", path, "-o", run.folder, "--classes", 2, "--quote-rows")
    page = (run.folder / "report.html").read_text()
    assert "person7<" in page and "log(p)=19.141" in page
    assert "add -o DIR" in sortal("fit", path, "--quote-rows", status=2).stderr
