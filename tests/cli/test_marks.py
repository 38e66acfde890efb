"""What marks each class out, and classes that are only a few odd rows."""

import numpy as np
import pandas as pd
import pytest


def words(found, count):
    return [(mark["column"], mark.get("value")) for mark in found["marks"][:count]]


def test_twin_classes_are_told_apart(fit, tmp_path):
    """The two small classes share six columns that set them far from the table, and differ in three."""
    rng = np.random.default_rng(0)
    kind = rng.choice(3, 3000, p=[0.8, 0.1, 0.1])
    shares = {f"shared{i}": [0.01, 0.99, 0.99] for i in range(6)} | {f"own{i}": [0.5, 0.95, 0.05] for i in range(3)}
    table = pd.DataFrame({name: np.where(rng.random(3000) < np.take(p, kind), "y", "n") for name, p in shares.items()})
    table.to_csv(tmp_path / "twins.csv", index=False)
    run = fit(tmp_path / "twins.csv", "--classes", 3, "--objective", "partition")
    large, *twins = run.summary["classes"]
    assert not any("unlike" in mark for mark in large["marks"])
    for found, twin in zip(twins, twins[::-1], strict=True):
        first, second = found["marks"][:2]
        assert first["column"].startswith("shared") and second["column"].startswith("own")
        share = (table[second["column"]] == second["value"])[run.labels["class"] == twin["class"]].mean()
        assert second["unlike"] == {"class": twin["class"], "share": pytest.approx(share)}
        assert f"; class {twin['class']}: {share:.0%})" in run.stdout


def test_no_two_classes_of_adult_read_alike(fit, real_data, tmp_path):
    pd.read_csv(real_data("adult.csv.gz"), nrows=6000).to_csv(tmp_path / "adult.csv", index=False)
    classes = fit(tmp_path / "adult.csv", "--classes", 12, "--effort", "quick").summary["classes"]
    assert len({frozenset(words(found, 3)) for found in classes}) == 12


def test_a_mean_that_is_the_tables_own_is_not_the_first_mark(fit, tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.random(2000) < 0.3
    table = pd.DataFrame({"narrow": rng.normal(0, np.where(kind, 0.05, 3)), "moved": rng.normal(2.0 * kind)})
    table.round(3).to_csv(tmp_path / "table.csv", index=False)
    for found in fit(tmp_path / "table.csv", "--classes", 2).summary["classes"]:
        assert words(found, 1) == [("moved", None)]


@pytest.mark.parametrize(("rows", "strays", "odd"), [(3000, 8, True), (6000, 25, False), (600, 8, False)])
def test_a_handful_of_odd_rows_is_listed_apart(fit, tmp_path, rows, strays, odd):
    rng = np.random.default_rng(0)
    cells = rng.normal(0, 1, (rows, 4)) + 8 * rng.integers(0, 2, (rows, 1))
    cells[:strays] = rng.normal(0, 1, (strays, 4)) + np.array([60, -60, 60, -60])
    pd.DataFrame(cells.round(2), columns=list("abcd")).to_csv(tmp_path / "table.csv", index=False)
    run = fit(tmp_path / "table.csv", "--classes", 3)
    assert [(found["odd"], found["rows"] == strays) for found in run.summary["classes"]][1:] == [(0, 0), (odd, 1)]
    page = (run.folder / "report.html").read_text()
    sentence = f"{strays} odd rows fit none of the main classes."
    assert (f"{sentence}\n    3 " in run.stdout) == (sentence in page) == odd
    assert ("<h1>2 classes and 8 odd rows in" if odd else "<h1>3 classes in") in page


def test_the_report_quotes_a_lone_odd_row_only_on_request(fit, tmp_path):
    rng = np.random.default_rng(0)
    cells = rng.normal(0, 1, (600, 4)) + 8 * rng.integers(0, 2, (600, 1))
    cells[0] = [-70, 90, 77_123, -90]
    pd.DataFrame(cells.round(2), columns=list("abcd")).to_csv(tmp_path / "table.csv", index=False)
    for options in [], ["--quote-rows"]:
        page = (fit(tmp_path / "table.csv", "--classes", 3, *options).folder / "report.html").read_text()
        odd = page.split("<h3>Odd rows")[1].split("</table>")[0]
        assert "1 odd row fits" in odd and ("c mean 7712" in odd) == bool(options)
        assert options or "7712" not in page.replace(",", "")
