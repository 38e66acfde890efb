"""sortal fit --outcomes, and the coverage of all intervals."""

import numpy as np
import pandas as pd
import pytest

from bench import surveys

QUICK = ("--effort", "quick", "--starts", 4)


def written(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def means(run):
    return pd.read_csv(run.folder / "outcomes.csv").dropna(subset="mean").sort_values("mean")


@pytest.fixture(scope="module")
def survey():
    return surveys.draw_survey(np.random.default_rng(5), 1500).drop(columns=["x", "group"])


def test_published_means_and_bootstrap_errors(fit, real_data):
    options = ("--classes", 3, "--estimate", "ml", "--outcomes", "z", "--ignore", "truth", *QUICK)
    run = fit(real_data("surveys/distal_outcome.csv.gz"), *options)
    assert run.summary["log_likelihood"] == pytest.approx(-7322.298, abs=0.002)
    np.testing.assert_allclose(means(run)["mean"], [-1.1676, -0.0622, 0.9764], atol=0.002)
    np.testing.assert_allclose(means(run)["standard_error"], [0.081, 0.059, 0.097], rtol=0.2)


def test_published_means_of_party(fit, real_data, tmp_path):
    table = pd.read_csv(real_data("surveys/election_covariates.csv.gz"), dtype="Int64")
    path = written(table.drop(columns=["VOTE3", "AGE", "EDUC", "GENDER"]).dropna(), tmp_path)
    run = fit(path, "--classes", 3, "--estimate", "ml", "--outcomes", "PARTY", "--effort", "quick")
    assert run.summary["log_likelihood"] == pytest.approx(-16535.678, abs=0.002)
    np.testing.assert_allclose(means(run)["mean"], [2.0861, 4.0991, 5.4251], atol=0.002)


def test_the_default_fit_keeps_its_classes_and_corrects_their_figures(sortal, fit, survey, tmp_path):
    table = survey.assign(score=survey["score"].mask(survey.index % 7 == 0))
    path = written(table, tmp_path)
    run = fit(path, "--outcomes", "score,passed", "--effort", "quick")
    described = fit(path, "--describe", "score,passed", "--no-join", "--effort", "quick")
    assert run.labels.equals(described.labels) and run.summary["k"] == 3
    assert "labelled rows" in described.stdout and "labelled rows" not in run.stdout
    assert "labelled rows" in (described.folder / "report.html").read_text()
    assert "score" not in (run.folder / "profiles.csv").read_text()

    sortal("predict", run.folder, path, "--memberships", "-o", tmp_path / "predicted.csv")
    posterior = pd.read_csv(tmp_path / "predicted.csv")[["p_1", "p_2", "p_3"]].to_numpy()
    modal = np.eye(3)[posterior.argmax(axis=1)]
    weights = modal @ np.linalg.inv(posterior.T @ modal / posterior.sum(axis=0)[:, None])
    found = pd.DataFrame(run.summary["outcomes"])
    for cells, figures in [(table["score"], found["mean"][:3]), (table["passed"] == "yes", found["share"][6:])]:
        known = weights[cells.notna()]
        np.testing.assert_allclose(figures, cells.dropna().to_numpy(float) @ known / known.sum(axis=0), atol=1e-4)
    assert [(test["degrees_of_freedom"], test["p_value"] < 1e-6) for test in run.summary["tests"]] == [(2, True)] * 2

    sortal("update", run.folder, path, "--effort", "quick", "-o", tmp_path / "updated")
    updated = pd.read_csv(tmp_path / "updated" / "outcomes.csv")
    np.testing.assert_allclose(updated["mean"][:3], found["mean"][:3], atol=0.02)


def test_the_test_of_equality_holds_its_level(fit, survey, tmp_path):
    rng = np.random.default_rng(6)
    noise = {
        f"z{i}": rng.normal(size=len(survey)) if i % 2 else rng.choice(list("abc"), len(survey)) for i in range(60)
    }
    path = written(survey.filter(regex="^q").assign(**noise), tmp_path)
    tests = pd.DataFrame(fit(path, "--classes", 3, "--estimate", "ml", "--outcomes", "11-70", *QUICK).summary["tests"])
    assert tests["degrees_of_freedom"].tolist() == [4, 2] * 30
    assert tests["statistic"].sum() / tests["degrees_of_freedom"].sum() == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("weighted", [False, True])
def test_intervals_hold_the_truth_about_95_times_in_100(fit, tmp_path, weighted):
    held = []
    for seed in range(20):
        path = written(surveys.draw_survey(np.random.default_rng(seed), 1500, weighted), tmp_path)
        options = ("--effort", "quick", "--starts", 0, *(("--weights", "weight") if weighted else ()))
        held += surveys.intervals_hold(fit(path, *surveys.OPTIONS, *options).summary)
    shares = pd.DataFrame(held, columns=["kind", "holds"]).groupby("kind")["holds"].mean()
    assert 0.935 <= shares["item shares"] <= 0.965 and 0.9 <= shares["coefficients"] <= 0.99 and shares.min() >= 0.85
