"""sortal score and sortal odds."""

import json

import numpy as np
import pandas as pd
import pytest

from score import message_length, read_table


@pytest.mark.parametrize("all_columns", [False, True])
@pytest.mark.parametrize("classes", [1, 2, 40, 300])
def test_any_partition_scores_as_the_yardstick_says(sortal, planted, tmp_path, classes, all_columns):
    labels = pd.factorize(np.random.default_rng(classes).integers(classes, size=2000) // (1 + planted.labels))[0]
    np.savetxt(tmp_path / "labels", labels, fmt="%d")
    options = ["--prior", "paper", *["--all-columns"] * all_columns]
    found = json.loads(sortal("score", planted.csv, tmp_path / "labels", *options).stdout)
    expected = message_length(read_table(planted.csv), labels, all_columns)
    assert found["k"] == expected.pop("k")
    assert found["bits"] == pytest.approx(expected, rel=1e-9)


def test_labels_are_read_as_people_save_them(sortal, planted, tmp_path):
    names = pd.Series(np.array(["class one", "NA", "?", "Zürich"])[planted.labels])
    numbered = pd.DataFrame({"row": range(1, 2001), "class": names, "probability": 0.5})
    layouts = {
        "bare": names.to_csv(index=False, header=False),
        "headed": names.rename("cluster").to_csv(index=False, lineterminator="\r\n"),
        "indexed": names.rename("class").to_csv(),
        "pandas": pd.Series(planted.labels).to_csv(index=False),
        "pandas with its index": pd.Series(planted.labels).to_csv(),
        "R": names.rename("x").set_axis(range(1, 2001)).to_csv(quoting=1),
        "other columns": numbered.rename(columns={"class": "best"}).to_csv(index=False),
        "a blank line": "class\n" + names.to_csv(index=False, header=False).replace("\n", "\n\n", 1),
        "ours": numbered.to_csv(index=False),
        "sorted": numbered.sort_values("class").to_csv(index=False, sep=";", encoding="utf-8-sig"),
    }
    expected = json.loads(sortal("score", planted.csv, planted.labels_file).stdout)["bits"]
    for name, text in layouts.items():
        (tmp_path / name).write_text(text)
        assert json.loads(sortal("score", planted.csv, tmp_path / name).stdout)["bits"] == pytest.approx(expected), name


def test_labels_are_matched_by_id(sortal, planted, tmp_path):
    ids = [f"@p{row}" for row in range(2000)]
    pd.read_csv(planted.csv).assign(person=ids).to_csv(tmp_path / "data.csv", index=False)
    labels = pd.DataFrame({"person": ids, "class": planted.labels}).sample(frac=1, random_state=0)

    def score(text, status=0):
        (tmp_path / "labels").write_text(text)
        return sortal("score", tmp_path / "data.csv", tmp_path / "labels", status=status)

    expected = sortal("score", planted.csv, planted.labels_file).stdout
    for text in [
        labels.to_csv(index=False),
        labels.to_csv(index=False).replace("@", "'@"),
        labels.to_csv(index=False, header=False),
        labels.to_csv(index=False, header=["", "x"]),
        labels.to_csv(index=False, header=["name", "found"]),
    ]:
        assert score(text).stdout == expected
    assert "no line for the ID '@p7'" in score(labels.replace("@p7", "other").to_csv(index=False), 2).stderr
    assert "'@p8' is there twice" in score(labels.replace("@p7", "@p8").to_csv(index=False), 2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb\n", "2 labels, but the table has 3 rows"),
        ("row,class\n1,a\n2,\n3,b\n", "row 2 has no label"),
        ("row,class\n1,a\n3,a\n3,b\n", "twice"),
        ("one,two\nx,a\nx,a\ny,b\n", "none is named 'class'"),
        ("cluster\n1\n2\n", "2 labels, but the table has 3 rows"),
        (",x\n2,a\n0,a\n1,b\n", "name the index 'row'"),
    ],
)
def test_labels_that_do_not_fit_the_table_are_refused(sortal, tmp_path, text, message):
    (tmp_path / "data.csv").write_text("p,q\nx,y\nx,x\ny,y\n")
    (tmp_path / "labels").write_text(text)
    assert message in sortal("score", tmp_path / "data.csv", tmp_path / "labels", status=2).stderr


def test_odds_are_the_difference_in_length(sortal, planted, tmp_path):
    merged = planted.labels // 2
    np.savetxt(tmp_path / "merged", merged, fmt="%d")
    np.savetxt(tmp_path / "renamed", 9 - planted.labels, fmt="%d")
    table = read_table(planted.csv)
    found = json.loads(sortal("odds", planted.csv, tmp_path / "merged", planted.labels_file, "--prior", "paper").stdout)
    expected = message_length(table, planted.labels)["total"] - message_length(table, merged)["total"]
    assert found["log2_odds"] == pytest.approx(expected, rel=1e-9)
    assert (found["favours"], found["odds"]) == ("second", f"10^{-expected * np.log10(2):.0f} to 1")
    same = json.loads(sortal("odds", planted.csv, tmp_path / "renamed", planted.labels_file).stdout)
    assert same["favours"] == "neither"
