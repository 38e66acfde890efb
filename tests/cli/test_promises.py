"""What a start, an update, a given number of classes and a time limit promise, whatever the components."""

import json

import numpy as np
import pandas as pd
import pytest

from bench.families import categories, cigars, factors, heavy_tails
from conftest import Fit

TABLES = {
    "cigars": lambda rng: cigars(rng, 3000),
    "factors": lambda rng: factors(rng, 2000, 30),
    "tails": lambda rng: heavy_tails(rng, 1500),
    "categories": lambda rng: categories(rng, 1500),
}


def saved(folder, cells):
    pd.DataFrame(cells).add_prefix("c").to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def searched_bits(summary):
    return summary["mixture_bits"] if summary["options"]["objective"] == "mixture" else summary["bits"]["total"]


@pytest.fixture(scope="module", params=TABLES)
def drawn(request, tmp_path_factory):
    """The path of a table, and that of its true labels."""
    cells, labels, _ = TABLES[request.param](np.random.default_rng(1))
    folder = tmp_path_factory.mktemp(request.param)
    np.savetxt(folder / "labels", labels, fmt="%d")
    return saved(folder, cells), folder / "labels"


@pytest.mark.parametrize("limit", [1e-6, 600])
def test_a_start_is_never_lengthened(fit, sortal, drawn, limit):
    start = json.loads(sortal("score", *drawn).stdout)["bits"]["total"]
    run = fit(drawn[0], "--start", drawn[1], "--objective", "partition", "--effort", "quick", "--time-limit", limit)
    assert run.summary["bits"]["total"] <= start + 1e-6


@pytest.mark.parametrize("objective", ["mixture", "partition"])
def test_an_update_with_no_new_rows_keeps_the_classes(fit, sortal, drawn, tmp_path, objective):
    before = fit(drawn[0], "--objective", objective, "--effort", "quick")
    sortal("update", before.folder, drawn[0], "--effort", "quick", "--seed", 2, "-o", tmp_path / "after")
    after = Fit(tmp_path / "after", "", "")
    assert searched_bits(after.summary) <= searched_bits(before.summary) * (1 + 1e-10)
    if objective == "mixture":
        assert after.summary["k"] == before.summary["k"]
        assert (after.labels["class"] == before.labels["class"]).mean() > 0.99


@pytest.mark.parametrize("extra", [0, 3])
def test_every_class_that_is_asked_for_holds_rows(fit, drawn, extra):
    free = fit(drawn[0], "--effort", "quick", "--no-join").summary
    classes = free["k"] + extra
    run = fit(drawn[0], "--effort", "quick", "--classes", classes)
    assert run.summary["k"] == run.summary["k_labelled"] == run.labels["class"].nunique() == classes
    assert min(one["mass"] for one in run.summary["classes"]) >= 0.5
    assert extra or run.summary["mixture_bits"] <= free["mixture_bits"] + 1e-6


def test_processes_give_empty_classes_the_same_rows(fit, mpi_fit, tmp_path):
    table = saved(tmp_path, np.random.default_rng(0).integers(2, size=(6000, 3)))
    alone = fit(table, "--classes", 12, "--effort", "quick")
    assert alone.labels["class"].nunique() == 12
    assert mpi_fit(2, table, "--classes", 12, "--effort", "quick", "--mpi", "rows").labels.equals(alone.labels)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_classes_of_equal_size_are_numbered_by_their_first_rows(fit, tmp_path, seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(160) % 4)
    cells = (rng.normal(size=(160, 2)) + 30 * np.c_[labels, labels**2]).round(2)
    assert fit(saved(tmp_path, cells), "--seed", seed).labels["class"].tolist() == list(pd.factorize(labels)[0] + 1)


def test_an_average_leaves_out_the_classifications_that_it_has_no_time_for(fit, planted):
    run = fit(planted.csv, "--average", 50, "--time-limit", 1e-6)
    names = json.loads((run.folder / "averaged.json").read_text())["class_names"]
    assert {name.split(".")[0] for name in names} == {"1", "2"}
    assert run.summary["stop_reason"] == "time limit"


def test_no_round_begins_that_the_time_limit_could_not_hold(fit, planted):
    run = fit(planted.csv, "--classes", 1500, "--time-limit", 0.01, "--threads", 1)
    assert run.summary["k_labelled"] == 1500
    assert (run.summary["stop_reason"], run.summary["restarts"]) == ("time limit", 0)


def test_an_update_keeps_hundreds_of_small_classes_apart(fit, sortal, plant, tmp_path):
    table = plant("many", rows=40_000, classes=400, categorical=40, concentration=0.3, skew=0.3).csv
    before = fit(table)
    sortal("update", before.folder, table, "-o", tmp_path / "after")
    assert Fit(tmp_path / "after", "", "").summary["k"] == before.summary["k"] > 390
