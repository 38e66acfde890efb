"""sortal learn."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from bench.families import cigars
from conftest import ROOT, Fit
from score import message_length

PENGUINS = ROOT / "examples" / "penguins" / "penguins.csv"


@pytest.fixture
def learn(sortal, tmp_path_factory):
    """learn(table, *args) learns the column `kind` of a data frame."""

    def run(table, *args, **options):
        folder = tmp_path_factory.mktemp("learn")
        table.to_csv(folder / "table.csv", index=False)
        done = sortal("learn", folder / "table.csv", "--class", "kind", *args, "-o", folder / "out", **options)
        return Fit(folder / "out", done.stdout, done.stderr)

    return run


def with_kinds(planted):
    return pd.read_csv(planted.csv).assign(kind=[f"k{label}" for label in planted.labels])


def plain_leave_one_out(table, kinds):
    """Each row's log-probability of each class, by equation 10 on the other rows."""
    member = pd.get_dummies(kinds).to_numpy(float)
    scores = np.log(member.sum(0) - member + 0.5)
    for name in table:
        value = pd.get_dummies(table[name]).to_numpy(float)
        counts, filled = value.T @ member, value.sum(1, keepdims=True)
        same, all_values = value @ counts - member * filled, counts.sum(0) - member * filled
        scores += filled * np.log((same + 0.5) / (all_values + value.shape[1] / 2))
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True), member.argmax(1)


def test_leave_one_out_and_length_are_exact(learn, plant):
    table = with_kinds(plant("survey", rows=300, classes=5, categorical=8))
    run = learn(table, "--all-columns", "--prior", "paper")
    columns = table.drop(columns="kind")
    scores, own = plain_leave_one_out(columns, table["kind"])
    check = run.summary["learning"]["leave_one_out"]
    assert 0.3 < check["accuracy"] < 0.9
    assert check["accuracy"] == pytest.approx((scores.argmax(1) == own).mean())
    assert check["log_loss"] == pytest.approx(-scores[np.arange(300), own].mean(), abs=1e-5)
    confusion = {(item["class"], item["predicted"]): item["rows"] for item in check["confusion"]}
    assert (
        confusion
        == pd.DataFrame({"a": table["kind"], "b": [f"k{k}" for k in scores.argmax(1)]}).value_counts().to_dict()
    )
    assert run.labels["class"].tolist() == table["kind"].tolist()
    length = message_length(columns.astype("category"), own, all_columns=True)
    assert run.summary["bits"]["total"] == pytest.approx(length["total"])


def test_leave_one_out_of_numbers_equals_refitting(learn):
    """Each row is scored by the other rows, under the scales and the priors that the model states."""
    rng = np.random.default_rng(2)
    kinds = np.arange(40) % 2
    table = pd.DataFrame(
        {"x": rng.normal(5 * kinds, 1).round(3), "y": rng.normal(-3 * kinds, 1).round(3), "kind": kinds}
    )
    run = learn(table, "--all-columns", "--real", "x,y")
    model = json.loads((run.folder / "model.json").read_text())
    prior = model["shaping"]["structure"]["components"][1]["parameters"]
    others = np.eye(2)[kinds][None] * (1 - np.eye(40))[:, :, None]  # [row left out, row, class]
    counts = others.sum(1)
    scores = np.log(counts + 0.5)
    for number, column in enumerate(model["columns"][:2]):
        assert column["code"] == "normal" and not column["scale"]["has_log"]
        z = ((table[column["name"]] - column["scale"]["centre"]) / column["scale"]["spread"]).to_numpy()
        strength = prior["strength"][number] + counts
        mean = z @ others / strength
        rate = prior["rate"][number] + (z**2 @ others - strength * mean**2) / 2
        variance = rate / (max(prior["shape"][number], 1) + counts / 2) * (1 + 1 / strength)
        scores -= (np.log(variance) + (z[:, None] - mean) ** 2 / variance) / 2
    nats = np.logaddexp.reduce(scores, axis=1) - scores[np.arange(40), kinds]
    assert run.summary["learning"]["leave_one_out"]["log_loss"] == pytest.approx(nats.mean(), rel=0.01)


def test_tilted_classes_are_learnt_with_their_covariance(learn):
    cells, kinds, _ = cigars(np.random.default_rng(0), 3000)
    table = pd.DataFrame(cells, columns=["x", "y"]).assign(kind=kinds)
    assert learn(table).summary["learning"]["leave_one_out"]["accuracy"] > 0.98
    few = learn(table.assign(kind=table["kind"].astype(str).where(table.index % 30 == 0)))
    assert (few.labels["class"].astype(str) == kinds.astype(str)).mean() > 0.98


def test_weights_are_frequencies(learn, plant):
    table = with_kinds(plant("survey", rows=300, classes=5, categorical=8))
    weights = np.arange(300) % 4
    weighted = learn(table.assign(w=weights), "--weights", "w").summary["learning"]["leave_one_out"]
    expanded = learn(table.loc[table.index.repeat(weights)]).summary["learning"]["leave_one_out"]
    assert weighted["confusion"] == expanded["confusion"]
    assert weighted["log_loss"] == pytest.approx(expanded["log_loss"])


def test_a_few_labels_name_all_rows(learn, planted, sortal):
    table = with_kinds(planted)
    run = learn(table.assign(kind=table["kind"].where(table.groupby("kind").cumcount() < 3)))
    assert run.summary["learning"]["labelled_rows"] == 12 and run.summary["learning"]["new_classes"] == []
    assert (run.labels["class"] == table["kind"]).mean() > 0.98
    predicted = pd.read_csv(io.StringIO(sortal("predict", run.folder, planted.csv).stdout))
    assert (predicted["class"] == run.labels["class"]).all()


@pytest.mark.parametrize("labelled", [5, 200])
def test_a_kind_with_no_label_becomes_a_new_class(learn, planted, labelled):
    table = with_kinds(planted)
    given = table.assign(
        kind=table["kind"].where((table.groupby("kind").cumcount() < labelled) & (table["kind"] != "k1"))
    )
    run = learn(given)
    assert run.summary["learning"]["new_classes"] == ["new 1"]
    assert (run.labels["class"] == table["kind"].replace("k1", "new 1")).mean() > 0.98
    assert set(learn(given, "--no-new-classes").labels["class"]) == {"k0", "k2", "k3"}


def test_parts_of_a_labelled_class_are_not_new(learn, plant):
    planted = plant("survey", rows=3000, classes=8, categorical=20, concentration=0.5)
    table = pd.read_csv(planted.csv).assign(kind=np.where(planted.labels % 2, "odd", "even"))
    run = learn(table.assign(kind=table["kind"].where(table.index % 10 == 0)))
    assert run.summary["learning"]["new_classes"] == []
    assert (run.labels["class"] == table["kind"]).mean() > run.summary["learning"]["leave_one_out"]["accuracy"] - 0.03


def test_a_wrong_label_is_kept_and_doubted(learn):
    penguins = pd.read_csv(PENGUINS).rename(columns={"species": "kind"})
    penguins.loc[0, "kind"], penguins.loc[1, "kind"] = "Gentoo", None
    labels = learn(penguins).labels
    assert labels["class"][:2].tolist() == ["Gentoo", "Adelie"]
    assert labels["probability"].idxmin() == 0


def test_labels_stay_text(learn, planted):
    table = with_kinds(planted).replace({"k0": "=1+1", "k1": "<script>"})
    run = learn(table)
    assert {"'=1+1", "<script>"} < set(run.labels["class"])
    assert "<script>" not in (run.folder / "report.html").read_text()
    assert "=1+1" in json.dumps(run.summary["classes"])


def test_errors_name_the_remedy(learn, sortal):
    assert "--class" in sortal("learn", PENGUINS, status=2).stderr
    assert "species" in sortal("learn", PENGUINS, "--class", "sort", status=2).stderr
    assert "kind" in learn(pd.read_csv(PENGUINS).assign(kind=None), status=2).stderr
