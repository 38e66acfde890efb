"""Combining the runs of a job array."""

import json
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score


@pytest.fixture(scope="module")
def runs(fit, planted):
    """The second and third find the planted classes. The first must merge some."""
    return [fit(planted.csv, "--seed", 1, "--classes", 2), fit(planted.csv, "--seed", 2), fit(planted.csv, "--seed", 3)]


def test_the_best_run_is_chosen_and_compared(sortal, runs, tmp_path):
    done = sortal("combine", *(run.folder for run in runs), "--json", "-o", tmp_path)
    combined = json.loads(done.stdout)
    best = min(runs, key=lambda run: run.summary["mixture_bits"])
    assert (combined["best"], combined["runs_at_best"]) == (str(best.folder), 2)
    expected = {str(run.folder): adjusted_rand_score(best.labels["class"], run.labels["class"]) for run in runs}
    assert {run["folder"]: run["ari"] for run in combined["runs"]} == pytest.approx(expected)
    for name in ("labels.csv", "model.json"):
        assert (tmp_path / name).read_bytes() == (best.folder / name).read_bytes()
    assert json.loads((tmp_path / "summary.json").read_text())["combined"] == combined

    votes, jaccard = 0, 0
    for other in (run.labels["class"] for run in runs if run is not best):
        both = pd.crosstab(best.labels["class"], other)
        similarity = both / (both.sum(axis=1).to_numpy()[:, None] + both.sum().to_numpy() - both)
        votes += best.labels["class"].map(similarity.idxmax(axis=1)) == other
        jaccard += similarity.max(axis=1) / 2
    assert list(pd.read_csv(tmp_path / "agreement.csv")["agreement"]) == list(votes / 2)
    assert [group["jaccard"] for group in combined["classes"]] == pytest.approx(list(jaccard))


def test_a_failed_task_and_an_earlier_combination_are_left_out(sortal, runs, tmp_path):
    (tmp_path / "failed").mkdir()
    folders = [run.folder for run in runs]
    sortal("combine", *folders, "-o", tmp_path / "best")
    done = sortal("combine", *folders, *tmp_path.iterdir(), "-o", tmp_path / "best")
    assert "The best of 3 runs" in done.stdout and done.stderr.count("is left out") == 2


def test_runs_that_cannot_be_compared_are_refused(sortal, fit, planted, runs):
    for options, word in [(("--ignore", "c0"), "table"), (("--objective", "partition"), "--objective")]:
        assert word in sortal("combine", runs[1].folder, fit(planted.csv, *options).folder, status=2).stderr
    assert "at least two" in sortal("combine", runs[0].folder, runs[0].folder, status=2).stderr
    pair = (runs[0].folder, runs[1].folder)
    assert "one of the runs" in sortal("combine", *pair, "-o", pair[0], "--overwrite", status=2).stderr


def test_runs_with_and_without_dependencies_are_compared(sortal, fit):
    table = Path(__file__).parents[2] / "examples" / "penguins" / "penguins.csv"
    runs = [fit(table, "--dependencies", kind) for kind in ("none", "tree")]
    assert runs[0].summary["one_class_bits"] != runs[1].summary["one_class_bits"]
    assert json.loads(sortal("combine", *(run.folder for run in runs), "--json").stdout)["best"] == str(runs[1].folder)


def test_a_repeated_seed_is_pointed_out(sortal, fit, planted, runs):
    assert "same seed" in sortal("combine", runs[1].folder, fit(planted.csv, "--seed", 2).folder).stderr
