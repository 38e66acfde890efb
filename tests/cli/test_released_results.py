"""Models and folders of results from every release open, and say what they said then."""

import io
import json

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from releases import recorded, unpack

CASES = recorded("results")


@pytest.fixture(params=CASES)
def case(request, tmp_path):
    """A folder with table.csv, the results of its fit, new.csv, and the answers to some commands."""
    return unpack(*CASES[request.param], tmp_path)


@pytest.fixture
def run(sortal, case):
    return lambda *words, **options: sortal(*words, "--threads", 1, cwd=case, **options)


def table_of(text):
    return pd.read_csv(io.StringIO(text))


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


def agreement(first, second):
    return adjusted_rand_score(*(pd.read_csv(folder / "labels.csv")["class"] for folder in (first, second)))


@pytest.mark.parametrize("command", ["predict", "ask", "impute", "sample"])
def test_answers_are_those_of_the_release(case, run, command):
    answers = json.loads((case / "answers.json").read_text())
    lines = [line for line in answers if line.startswith(command)]
    assert lines
    for line in lines:
        expected, found = table_of(answers[line]), table_of(run(*line.split()).stdout)
        # Later versions may add columns after the release's.
        pd.testing.assert_frame_equal(found.iloc[:, : expected.shape[1]], expected, rtol=1e-5, atol=2e-6, obj=line)


def test_classes_are_merged_and_grouped(case, run):
    classes = summary_of(case / "results")["k"]
    assert len(json.loads(run("tree", "results", "--json").stdout)["merges"]) == classes - 1
    run("tree", "results", "--cut", 2, "-o", "two.json")
    labels = [table_of(run("predict", model, "table.csv").stdout)["class"] for model in ("results", "two.json")]
    assert labels[1].nunique() == 2
    assert pd.crosstab(*labels).max(axis=1).sum() > 0.8 * len(labels[0])
    assert json.loads(run("hierarchy", "results", "--json").stdout) == []  # Two or three classes have no level above.


def test_decisions_follow_the_classes(case, run):
    predicted = table_of(run("predict", "results", "new.csv", "--memberships").stdout)
    chance = predicted.filter(regex="^p_").iloc[:, 0]
    (case / "utilities.csv").write_text(f"action,{chance.name[2:]},other\nbet,10,-10\npass,0,0\n")
    plans = table_of(run("decide", "results", "new.csv", "--utilities", "utilities.csv").stdout)
    assert plans["expected_utility"].to_numpy() == pytest.approx((20 * chance - 10).clip(lower=0).to_numpy(), abs=1e-3)


def test_a_fit_is_updated_and_resampled(case, run):
    if "learning" in summary_of(case / "results"):
        assert "sortal learn" in run("update", "results", "table.csv", status=None).stderr
        return
    run("update", "results", "table.csv", "--effort", "quick", "-o", "updated")
    assert agreement(case / "results", case / "updated") > 0.5
    run("bootstrap", "results", "table.csv", "--resamples", 2, "-o", "intervals.csv")
    sizes = pd.read_csv(case / "intervals.csv").query("figure == 'size'")["estimate"]
    shares = [one["share"] for one in summary_of(case / "results")["classes"]]
    assert sizes.tolist() == pytest.approx(shares, abs=0.02)


@pytest.mark.parametrize("case", [name for name in CASES if name.endswith("-averaged")], indirect=True)
def test_a_folder_is_combined_scored_and_replaced_only_on_request(case, run):
    old = summary_of(case / "results")
    run("combine", "results", "other_seed", "-o", "combined")
    assert agreement(case / "results", case / "combined") > 0.95
    reading = ["table.csv", "--ignore", "label,weight,share"]
    scored = json.loads(run("score", *reading, "results/labels.csv").stdout)
    assert scored["paper_bits"] == pytest.approx(old["paper_bits"], rel=0.01)

    assert "--overwrite" in run("fit", *reading, "-o", "results", status=None).stderr
    assert summary_of(case / "results") == old
    run("fit", *reading, "--effort", "quick", "-o", "results", "--overwrite")
    assert not (case / "results" / "averaged.json").exists()
