"""Sampling weights: they shape the estimates, and say nothing of how much evidence there is."""

import io
import json

import numpy as np
import pandas as pd
import pytest

ROWS = 1200


@pytest.fixture(scope="module")
def survey():
    """Two classes of equal size in the sample, of which the second stands for three times as many people."""
    rng = np.random.default_rng(3)
    second = rng.random(ROWS) < 0.5
    table = pd.DataFrame((rng.random((ROWS, 10)) < np.where(second, 0.85, 0.15)[:, None]).astype(int)).add_prefix("q")
    table["age"] = rng.normal(np.where(second, 55, 35), 8).round(1)
    return table.assign(w=rng.lognormal(0, 0.9, ROWS) * np.where(second, 3, 1)), second


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def test_shares_are_those_of_the_population(fit, survey, tmp_path):
    table, second = survey
    summary = fit(saved(table, tmp_path / "t.csv"), "--weights", "w").summary
    assert (summary["parts"], summary["weight_kind"]) == (2, "sampling")
    assert summary["classes"][0]["share"] == pytest.approx(np.average(second, weights=table["w"]), abs=0.005)
    assert sum(found["mass"] for found in summary["classes"]) == pytest.approx(ROWS)


def test_weights_find_no_classes_in_noise(fit, tmp_path):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(4, size=(1000, 12))).add_prefix("q").assign(w=rng.lognormal(0, 1.2, 1000))
    assert fit(saved(table, tmp_path / "t.csv"), "--weights", "w").summary["parts"] == 1


def test_the_scale_changes_nothing(sortal, fit, survey, tmp_path):
    table, second = survey
    labels = tmp_path / "labels.txt"
    np.savetxt(labels, second, "%d")
    known = np.where(np.arange(ROWS) % 10 == 0, np.where(second, "old", "young"), "")

    def figures(scale):
        scaled = table.assign(w=table["w"] * scale)
        path = saved(scaled, tmp_path / "t.csv")
        found = fit(path, "--weights", "w")
        score = json.loads(sortal("score", path, labels, "--weights", "w").stdout)
        sortal("criteria", path, "--weights", "w", "--range", "2", "--starts", "2", "-o", tmp_path / "c.csv")
        sortal("bootstrap", found.folder, path, "--resamples", "4", "-o", tmp_path / "b.csv")
        partly = saved(scaled.assign(known=known), tmp_path / "k.csv")
        sortal("learn", partly, "--class", "known", "--weights", "w", "-o", tmp_path / f"learnt{scale}")
        return [
            *found.labels["class"],
            found.summary["mixture_bits"],
            score["bits"]["total"],
            *pd.read_csv(tmp_path / "c.csv")["bic"],
            *pd.read_csv(tmp_path / "b.csv")["standard_error"].dropna(),
            json.loads((tmp_path / f"learnt{scale}" / "summary.json").read_text())["mixture_bits"],
        ]

    assert figures(1e6) == pytest.approx(figures(1 / table["w"].sum()), rel=1e-4)


def test_the_bootstrap_resamples_respondents(sortal, fit, survey, tmp_path):
    table, second = survey
    path = saved(table, tmp_path / "t.csv")
    folder = fit(path, "--weights", "w").folder
    sortal("bootstrap", folder, path, "--resamples", "60", "-o", tmp_path / "b.csv")
    error = pd.read_csv(tmp_path / "b.csv").query("figure == 'size'")["standard_error"].iloc[0]
    shares = table["w"] / table["w"].sum()
    linearised = np.sqrt(((shares * (second - shares @ second)) ** 2).sum())
    assert error == pytest.approx(linearised, rel=0.25)


def test_an_update_knows_the_earlier_rows_and_keeps_the_kind(sortal, fit, survey, tmp_path):
    table = survey[0].assign(w=np.ceil(survey[0]["w"] * 100))
    folder = fit(saved(table[:800], tmp_path / "a.csv"), "--weights", "w", "--weight-kind", "sampling").folder
    sortal("update", folder, saved(table, tmp_path / "b.csv"), "-o", tmp_path / "new")
    summary = json.loads((tmp_path / "new" / "summary.json").read_text())
    assert (summary["weight_kind"], summary["parts"], summary["update"]["earlier_rows"]) == ("sampling", 2, 800)


def test_fractions_can_be_frequencies(sortal, fit, tmp_path):
    path = saved(pd.read_csv(io.StringIO("a,b,c,w\nx,x,x,40.5\ny,y,y,30.25\n")), tmp_path / "t.csv")
    summary = fit(path, "--weights", "w", "--weight-kind", "frequency").summary
    assert [found["rows"] for found in summary["classes"]] == [40.5, 30.25]
    assert "sampling or frequency" in sortal("fit", path, "--weights", "w", "--weight-kind", "x", status=2).stderr


def test_processes_that_share_the_rows_give_the_same_labels(fit, mpi_fit, survey, tmp_path):
    arguments = saved(survey[0], tmp_path / "t.csv"), "--weights", "w"
    assert mpi_fit(2, *arguments, "--mpi", "rows").labels.equals(fit(*arguments).labels)
