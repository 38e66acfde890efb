"""The search finds planted classes, and the known ones in real tables."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

SMALLER = {
    "survey": {"rows": 30_000},
    "tall": {"rows": 60_000},
    "wide": {"rows": 5_000, "classes": 5, "categorical": 1_200},
    "many": {"rows": 40_000, "classes": 120},
    "rare": {"rows": 300_000},
    "codes": {"rows": 40_000},
    "needle": {},
    "noise": {"rows": 30_000},
    "gauss": {"rows": 40_000},
    "mixed": {"rows": 30_000},
}


@pytest.mark.parametrize("family", SMALLER)
def test_the_default_finds_the_planted_classes(fit, plant, family):
    table = plant(family, seed=11, **SMALLER[family])
    result = fit(table.csv)
    assert result.summary["k"] == table.classes
    assert adjusted_rand_score(table.labels, result.labels["class"]) >= table.best_ari - 0.01


def test_classes_that_a_small_sample_cannot_part_are_not_taken_for_correlation(fit, plant):
    table = plant("mixed", seed=0, rows=14_000, classes=64, categorical=43, real=22, values=(2, 13), skew=0, missing=0)
    assert fit(table.csv).summary["k"] == table.classes


def test_a_few_stray_rows_do_not_keep_a_class(fit, plant):
    table = plant("mixed", seed=2, rows=30_000, classes=80, categorical=24, real=4, missing=0)
    assert fit(table.csv).summary["k"] == table.classes


def test_overlapping_classes_are_not_cut_up(fit, plant):
    table = plant("overlap")
    assert fit(table.csv).summary["k"] == 4
    assert fit(table.csv, "--objective", "partition", "--effort", "quick").summary["k"] > 4


def test_rows_sorted_by_class_give_the_same_classes(fit, plant, tmp_path):
    table = plant("tall", seed=11, **SMALLER["tall"])
    order = np.argsort(table.labels, kind="stable")
    pd.read_csv(table.csv).iloc[order].to_csv(tmp_path / "sorted.csv", index=False)
    assert adjusted_rand_score(table.labels[order], fit(tmp_path / "sorted.csv").labels["class"]) > 0.99


def random_start(table, folder):
    path = folder / "start.labels"
    np.savetxt(path, np.random.default_rng(0).integers(64, size=len(pd.read_csv(table))), fmt="%d")
    return path


def test_noise_is_one_class_from_64_random_ones(fit, plant, tmp_path):
    table = plant("noise", seed=11, **SMALLER["noise"]).csv
    assert fit(table, "--start", random_start(table, tmp_path)).summary["k"] == 1


@pytest.mark.parametrize("objective", ["mixture", "partition"])
def test_a_start_is_never_lengthened(fit, plant, sortal, tmp_path, objective):
    """So many values make each class dear, and only all the rows together pay for the planted ones."""
    table = plant("codes", seed=3, rows=20_000, classes=24, categorical=6, values=(1000, 1500), concentration=0.1)
    start = tmp_path / "start.labels"
    np.savetxt(start, table.labels, fmt="%d")
    options = ["--start", start, "--objective", objective, "--effort", "quick"]
    given = json.loads(sortal("score", table.csv, start).stdout)["bits"]["total"]
    summary = fit(table.csv, *options).summary
    orderings = math.lgamma(table.classes + 1) / math.log(2)
    assert (summary["bits"]["total"] if objective == "partition" else summary["mixture_bits"] - orderings) <= given


@pytest.mark.parametrize(("name", "classes"), [("carcinoma", 3), ("values", 2), ("gss82", 3), ("cheating", 2)])
def test_textbook_tables_from_either_start(fit, real_data, tmp_path, name, classes):
    table = real_data(f"{name}.csv")
    assert fit(table).summary["k"] == classes
    assert fit(table, "--start", random_start(table, tmp_path)).summary["k"] == classes


def test_a_full_grid_is_one_class(fit, real_data):
    assert fit(real_data("nursery.csv.gz")).summary["k"] == 1


def test_mushroom(fit, real_data):
    summary = fit(real_data("mushroom.csv")).summary
    assert summary["k"] == 23
    assert summary["bits"]["total"] < 112_722.2  # Their length under the paper's prior.


@pytest.mark.parametrize(("name", "bits"), [("carcinoma", 506.2), ("zoo", 1027.2), ("votes", 4420.3)])
def test_best_known_partitions(fit, real_data, name, bits):
    run = fit(real_data(f"{name}.csv"), "--objective", "partition", "--prior", "paper")
    assert run.summary["bits"]["total"] <= bits * 1.001
