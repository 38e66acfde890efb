"""sortal tree and sortal hierarchy."""

import io
import json
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from score import code_nats, read_table


def learnt(sortal, folder, table, kinds):
    table.assign(kind=kinds).to_csv(folder / "table.csv", index=False)
    sortal("learn", folder / "table.csv", "--class", "kind", "--all-columns", "--prior", "paper", "-o", folder / "out")
    return folder / "out"


def test_the_tree_is_the_plain_greedy_one(sortal, plant, tmp_path):
    planted = plant("survey", rows=1500, classes=14, categorical=6)
    table = read_table(planted.csv)
    model = learnt(sortal, tmp_path, table, planted.labels)
    counts = [pd.crosstab(planted.labels, table[name]).to_numpy() for name in table]

    def bits(classes):
        return sum(code_nats(column[classes].sum(0)[None]) for column in counts) / np.log(2)

    def cost(pair):
        return bits(nodes[pair[0]] + nodes[pair[1]]) - bits(nodes[pair[0]]) - bits(nodes[pair[1]])

    nodes = {k: [k] for k in range(14)}
    merges = json.loads(sortal("tree", model, "--json").stdout)["merges"]
    assert len(merges) == 13
    for step, merge in enumerate(merges):
        pair = min(combinations(nodes, 2), key=cost)
        assert {merge["first"], merge["second"]} == set(pair) and merge["bits"] == pytest.approx(cost(pair))
        nodes[14 + step] = nodes.pop(pair[0]) + nodes.pop(pair[1])
        cut = json.loads(sortal("tree", model, "--cut", merge["k"], "--json").stdout)
        assert sorted(sorted(map(int, group)) for group in cut) == sorted(map(sorted, nodes.values()))


def test_among_many_classes_each_merge_is_still_the_cheapest(sortal, plant, tmp_path):
    planted = plant("survey", rows=6000, classes=60, categorical=6, skew=0.3)
    table = read_table(planted.csv)
    merges = json.loads(sortal("tree", learnt(sortal, tmp_path, table, planted.labels), "--json").stdout)["merges"]
    counts = [pd.crosstab(planted.labels, table[name]).to_numpy() for name in table]

    @cache
    def nats(classes):
        return sum(code_nats(column[list(classes)].sum(0)[None]) for column in counts)

    nodes = {k: (k,) for k in range(60)}
    for step, merge in enumerate(merges[:30]):
        least = min(nats(a + b) - nats(a) - nats(b) for a, b in combinations(nodes.values(), 2))
        assert merge["bits"] == pytest.approx(least / np.log(2))
        nodes[60 + step] = nodes.pop(merge["first"]) + nodes.pop(merge["second"])


def test_a_cut_is_a_model(sortal, fit, planted, tmp_path):
    run = fit(planted.csv)
    groups = json.loads(sortal("tree", run.folder, "--cut", 3, "--json", "-o", tmp_path / "three.json").stdout)
    group_of = {k: number for number, group in enumerate(groups, 1) for k in group}
    predicted = pd.read_csv(io.StringIO(sortal("predict", tmp_path / "three.json", planted.csv).stdout))
    assert (predicted["class"] == run.labels["class"].map(group_of)).mean() > 0.97
    assert "1 to 4" in sortal("tree", run.folder, "--cut", 5, status=2).stderr
    assert "would be lost" in sortal("tree", run.folder, "--cut", 2, "-o", run.folder / "model.json", status=2).stderr


def test_classes_of_classes_are_found_level_upon_level(sortal, tmp_path):
    """2 orders hold 12 families, which hold 72 kinds. Each differs from its parent in some of the columns."""
    rng = np.random.default_rng(0)

    def children(parents, count, change):
        copies = parents.repeat(count, axis=0)
        return np.where(rng.random(copies.shape) < change, rng.integers(0, 4, copies.shape), copies)

    rows = children(children(children(rng.integers(0, 4, (2, 150)), 6, 0.5), 6, 0.05), 8, 0.05)
    table = pd.DataFrame(np.array(list("acgt"))[rows]).add_prefix("site")
    model = learnt(sortal, tmp_path, table, np.arange(72).repeat(8))
    levels = json.loads(sortal("hierarchy", model, "--json", "--level", 3, "-o", tmp_path / "orders.json").stdout)
    assert [level["k"] for level in levels] == [12, 2]
    for level, size in zip(levels, (6, 36), strict=True):
        group_of = {int(k): number for number, group in enumerate(level["groups"]) for k in group}
        assert adjusted_rand_score([group_of[k] for k in range(72)], np.arange(72) // size) == 1
    assert len(json.loads(sortal("tree", tmp_path / "orders.json", "--json").stdout)["classes"]) == 2


def test_means_form_groups(sortal, tmp_path):
    rng = np.random.default_rng(0)
    kinds = np.arange(24).repeat(20)
    centres = rng.normal(0, 30, (2, 6)).repeat(12, axis=0) + rng.normal(0, 3, (24, 6))
    model = learnt(sortal, tmp_path, pd.DataFrame(rng.normal(centres[kinds]).round(2)).add_prefix("x"), kinds)
    (level,) = json.loads(sortal("hierarchy", model, "--json").stdout)
    assert sorted(sorted(map(int, group)) for group in level["groups"]) == [list(range(12)), list(range(12, 24))]


def test_unrelated_classes_have_no_level_above(sortal, fit, planted, tmp_path):
    run = fit(planted.csv)
    assert "No grouping of level 1" in sortal("hierarchy", run.folder).stdout
    assert "no level 2" in sortal("hierarchy", run.folder, "-o", tmp_path / "none.json", status=2).stderr
