"""sortal update."""

import io
import json

import pandas as pd
import pytest

from conftest import ROOT, Fit

PENGUINS = ROOT / "examples" / "penguins" / "penguins.csv"


@pytest.fixture
def saved(tmp_path):
    """saved(table) writes a data frame to a new file."""

    def write(table):
        path = tmp_path / f"table{len(list(tmp_path.iterdir()))}.csv"
        table.to_csv(path, index=False)
        return path

    return write


@pytest.fixture
def update(sortal, tmp_path_factory):
    def run(earlier, *args, **options):
        folder = tmp_path_factory.mktemp("update") / "out"
        done = sortal("update", earlier.folder, *args, "-o", folder, **options)
        return Fit(folder, done.stdout, done.stderr)

    return run


def changes_of(run):
    return pd.read_csv(run.folder / "changes.csv")


def test_numbers_are_kept_when_a_new_kind_and_new_values_arrive(fit, update, saved, planted):
    table = pd.read_csv(planted.csv)
    old, new = table[planted.labels > 0], table[planted.labels == 0].assign(c0="A new value")
    first = fit(saved(old))
    second = update(first, saved(old), saved(new))
    assert (first.summary["k"], second.summary["k"]) == (3, 4)
    assert second.summary["update"]["earlier_rows"] == len(old) and second.summary["update"]["new_classes"] == [4]
    assert (second.labels["class"][: len(old)] == first.labels["class"]).mean() > 0.99
    assert (second.labels["class"][len(old) :] == 4).mean() > 0.99


@pytest.mark.parametrize("objective", ["mixture", "partition"])
def test_changes_are_the_differences_between_the_label_files(fit, update, saved, plant, objective):
    table = pd.read_csv(plant("mixed", rows=2000, classes=4, categorical=5, real=2).csv)
    table.insert(0, "id", [f"row {row}" for row in table.index])
    first = fit(saved(table[:400]), "--objective", objective)
    second = update(first, saved(table))
    assert second.summary["options"]["objective"] == objective and second.summary["update"]["earlier_rows"] == 400
    both = second.labels[:400].assign(previous_class=first.labels["class"])
    expected = both[both["class"] != both["previous_class"]][["row", "id", "previous_class", "class", "probability"]]
    assert 0 < len(expected) < 150
    pd.testing.assert_frame_equal(changes_of(second), expected.reset_index(drop=True))


def test_nothing_changes_without_new_rows_and_options_carry_over(fit, update, saved):
    path = saved(pd.read_csv(PENGUINS).fillna("unknown").assign(copies=2))
    first = fit(path, "--describe", "species", "--ignore", "sex", "--missing", "unknown", "--weights", "copies")
    second = update(first, path)
    assert second.summary["update"] == {
        "earlier_rows": 344,
        "rows_changed": 0,
        "new_classes": [],
        "retired_classes": [],
    }
    roles = [[(column["role"], column["type"]) for column in run.summary["columns"]] for run in (first, second)]
    assert roles[0] == roles[1]


def test_a_lost_class_leaves_a_gap(fit, update, sortal, saved, planted):
    first = fit(planted.csv)
    table = pd.read_csv(planted.csv)
    without = pd.concat([table[first.labels["class"] != 2]] * 2)
    second = update(first, saved(without), "--max-classes", 3)
    assert second.summary["update"]["retired_classes"] == [2] and second.summary["update"]["earlier_rows"] is None
    assert [item["class"] for item in second.summary["classes"]] == [1, 3, 4]
    assert "does not start with" in second.stdout
    assert set(pd.read_csv(io.StringIO(sortal("predict", second.folder, planted.csv).stdout))["class"]) == {1, 3, 4}
    third = update(second, saved(pd.concat([without, table])), "--max-classes", 4)
    assert [item["class"] for item in third.summary["classes"]] == [1, 3, 4, 5]


def test_errors_name_the_remedy(fit, update, sortal, saved, planted, tmp_path):
    first, table = fit(planted.csv), pd.read_csv(planted.csv)
    assert "give the earlier rows" in update(first, saved(table[:50]), status=2).stderr
    assert "c3" in update(first, saved(table.drop(columns="c3")), status=2).stderr
    assert "--overwrite" in sortal("update", first.folder, planted.csv, "-o", first.folder, status=2).stderr
    sortal("learn", PENGUINS, "--class", "species", "-o", tmp_path / "learnt")
    assert "sortal learn" in sortal("update", tmp_path / "learnt", PENGUINS, status=2).stderr


@pytest.mark.parametrize("kind", ["none", "tree"])
def test_the_option_for_dependencies_is_kept(fit, update, kind):
    run = update(fit(PENGUINS, "--dependencies", kind, "--effort", "quick"), PENGUINS, "--effort", "quick")
    assert json.loads((run.folder / "model.json").read_text())["allowed_dependencies"] == kind
    assert bool(run.summary["dependencies"]["correlated"]) == (kind == "tree")


def test_an_averaged_model_is_only_for_predicting(sortal, fit, planted):
    averaged = fit(planted.csv, "--average", 2).folder / "averaged.json"
    for command, *data in (["update", planted.csv], ["bootstrap", planted.csv], ["tree"], ["hierarchy"]):
        assert "own model" in sortal(command, averaged, *data, status=2).stderr
