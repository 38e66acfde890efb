"""sortal fit --covariates."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax, logsumexp, softmax

from bench import surveys

QUICK = ("--effort", "quick", "--starts", 4)
GATE = ("--classes", 3, "--covariates", "x,group", "--ignore", "score,passed", *QUICK)
ELECTION = ("--classes", 3, "--covariates", "PARTY", "--ignore", "VOTE3,AGE,EDUC,GENDER")
# poLCA 1.6: the rows, the log-likelihood, and each coefficient with its standard error.
POLCA = {
    "cheating": (315, -429.6384, [(0.11342, 0.50992), (-0.84248, 0.28131)]),
    "complete": (1300, -16222.3233, [(-3.81813, 0.31109), (0.79327, 0.06232), (1.16154, 0.17989), (-0.57436, 0.06401)]),
    "election": (1760, -20609.2728, [(-3.77091, 0.27560), (0.77961, 0.05558), (1.23773, 0.15547), (-0.60176, 0.05572)]),
}


def written(table, folder, name="table.csv"):
    table.to_csv(folder / name, index=False)
    return folder / name


def figures(run):
    return np.array([(line["coefficient"], line["standard_error"]) for line in run.summary["covariates"]])


@pytest.fixture(scope="module")
def survey():
    return surveys.draw_survey(np.random.default_rng(1), 800)


@pytest.fixture(scope="module")
def gated(fit, survey, tmp_path_factory):
    return fit(written(survey, tmp_path_factory.mktemp("survey")), *GATE)


class Likelihood:
    """Of each row, written afresh. The parameters are the coefficients, and then the items' log odds."""

    def __init__(self, table, summary):
        self.terms = np.column_stack([np.ones(len(table)), table["x"], table["group"] == "b", table["group"] == "c"])
        self.items = table.filter(regex="^q").to_numpy() - 1
        shares = np.array([line["estimate"] for line in summary["estimates"][3:]]).reshape(-1, 3, 3)
        odds = np.log(shares[:, 1:] / shares[:, :1])
        self.fitted = np.concatenate([[line["coefficient"] for line in summary["covariates"]], odds.ravel()])

    def joint(self, theta):
        odds = np.pad(theta[8:].reshape(-1, 2, 3), ((0, 0), (1, 0), (0, 0)))
        gate = log_softmax(self.terms @ np.pad(theta[:8].reshape(2, 4), ((1, 0), (0, 0))).T, axis=1)
        return gate + log_softmax(odds, axis=1)[np.arange(len(odds)), self.items].sum(axis=1)

    def rows(self, theta):
        return logsumexp(self.joint(theta), axis=1)

    def scores(self, theta):
        """The mean score of the classes, under their probabilities."""
        posterior = softmax(self.joint(theta), axis=1)
        prior = softmax(self.terms @ np.pad(theta[:8].reshape(2, 4), ((1, 0), (0, 0))).T, axis=1)
        shares = softmax(np.pad(theta[8:].reshape(-1, 2, 3), ((0, 0), (1, 0), (0, 0))), axis=1)
        items = (np.eye(3)[self.items][..., None] - shares)[:, :, 1:] * posterior[:, None, None]
        gate = (posterior - prior)[:, 1:, None] * self.terms[:, None]
        return np.hstack([gate.reshape(len(gate), -1), items.reshape(len(gate), -1)])


@pytest.mark.parametrize("name", POLCA)
def test_published_regressions(fit, real_data, tmp_path, name):
    path = real_data(f"surveys/{'cheating' if name == 'cheating' else 'election'}_covariates.csv.gz")
    if name == "complete":
        table = pd.read_csv(path, dtype="Int64")
        path = written(table.dropna(subset=table.columns[:12]), tmp_path)
    options = ("--classes", 2, "--covariates", "GPA") if name == "cheating" else ELECTION
    run = fit(path, *options, "--effort", "quick", "--starts", 10)
    rows, log_likelihood, published = POLCA[name]
    assert run.summary["observations"] == rows and len(run.labels) == run.summary["rows"] > rows
    assert run.summary["log_likelihood"] == pytest.approx(log_likelihood, abs=0.001)
    np.testing.assert_allclose(figures(run), published, atol=0.002)


def test_the_fit_is_the_maximum_and_predict_uses_it(sortal, survey, gated, tmp_path):
    model = Likelihood(survey, gated.summary)
    scores = model.scores(model.fitted)
    assert model.rows(model.fitted).sum() == pytest.approx(gated.summary["log_likelihood"], abs=0.002)
    np.testing.assert_allclose(scores.sum(axis=0), 0, atol=0.02)
    covariance = np.linalg.inv(scores.T @ scores)
    np.testing.assert_allclose(figures(gated)[:, 1], np.sqrt(np.diag(covariance))[:8], rtol=1e-3)
    group = [2, 3, 6, 7]
    wald = model.fitted[group] @ np.linalg.solve(covariance[np.ix_(group, group)], model.fitted[group])
    test = gated.summary["tests"][1]
    assert (test["column"], test["degrees_of_freedom"], test["statistic"]) == (
        "group",
        4,
        pytest.approx(wald, rel=1e-3),
    )

    new = surveys.draw_survey(np.random.default_rng(2), 200).eval("x = 3 * x")
    model = Likelihood(new, gated.summary)
    sortal("predict", gated.folder, written(new, tmp_path), "--memberships", "-o", tmp_path / "new.csv")
    predicted = pd.read_csv(tmp_path / "new.csv")
    np.testing.assert_allclose(predicted[["p_1", "p_2", "p_3"]], softmax(model.joint(model.fitted), axis=1), atol=1e-4)
    np.testing.assert_allclose(predicted["log_likelihood"], model.rows(model.fitted), atol=1e-4)


def test_every_command_that_scores_rows_uses_the_covariates(sortal, gated, tmp_path):
    rows = written(pd.DataFrame({"q1": None, "x": [-9, 9, None], "group": "a", "q2": 1}), tmp_path)
    (tmp_path / "utilities.csv").write_text("action,2,other\nact,1,0\nwait,0,1\n")
    sortal("tree", gated.folder, "--cut", 3, "-o", tmp_path / "cut.json")
    for model in (gated.folder, tmp_path / "cut.json"):
        assert [line.split(",")[1] for line in sortal("predict", model, rows).stdout.split()[1:]] == ["3", "2", "1"]
    assert [line.split(",")[1] for line in sortal("ask", gated.folder, "q1", "--data", rows).stdout.split()[1:]] == [
        "3",
        "2",
        "1",
    ]
    assert [line.split(",")[0] for line in sortal("impute", gated.folder, rows).stdout.split()[1:]] == ["3", "2", "1"]
    planned = sortal("decide", gated.folder, rows, "--utilities", tmp_path / "utilities.csv")
    assert [line.split(",")[2] for line in planned.stdout.split()[1:]] == ["wait", "act", "wait"]
    asked = json.loads(sortal("ask", gated.folder, "q1", "x=9", "group=a", "--json").stdout)["probabilities"]
    assert max(asked, key=asked.get) == "2"
    assert "'group'" in sortal("predict", gated.folder, written(pd.DataFrame({"q1": [1], "x": [0]}), tmp_path)).stderr


def test_rows_without_a_covariate_are_left_out_and_still_labelled(fit, survey, gated, tmp_path):
    extra = survey.head(50).assign(x=np.nan)
    run = fit(written(pd.concat([survey, extra]), tmp_path), *GATE)
    np.testing.assert_allclose(figures(run), figures(gated), atol=1e-3)
    assert run.summary["bic"] == pytest.approx(gated.summary["bic"], abs=0.01) and "50 rows" in run.summary["notes"][0]
    labels = run.labels["class"].to_numpy()
    assert len(labels) == 850 and np.mean(labels[800:] == labels[:50]) > 0.8


def test_sampling_weights_give_the_sandwich(fit, tmp_path):
    table = surveys.draw_survey(np.random.default_rng(3), 800, weighted=True)
    run = fit(written(table, tmp_path), *GATE, "--weights", "weight")
    model, weights = Likelihood(table, run.summary), (table["weight"] / table["weight"].mean()).to_numpy()
    assert weights @ model.rows(model.fitted) == pytest.approx(run.summary["log_likelihood"], abs=0.002)
    steps = 1e-5 * np.eye(len(model.fitted))
    bread = np.linalg.inv(
        [weights @ (model.scores(model.fitted - d) - model.scores(model.fitted + d)) / 2e-5 for d in steps]
    )
    scores = weights[:, None] * model.scores(model.fitted)
    np.testing.assert_allclose(figures(run)[:, 1], np.sqrt(np.diag(bread @ scores.T @ scores @ bread))[:8], rtol=2e-3)


def test_frequencies_count_as_rows(fit, survey, tmp_path):
    counts = np.where(np.arange(len(survey)) % 5 == 0, 3, 1)
    weighted = fit(written(survey.assign(n=counts), tmp_path), *GATE, "--weights", "n")
    repeated = fit(written(survey.loc[survey.index.repeat(counts)], tmp_path), *GATE)
    np.testing.assert_allclose(figures(weighted), figures(repeated), atol=1e-3)


def test_units_change_only_the_coefficients_and_numbers_can_be_categories(fit, survey, gated, tmp_path):
    table = survey.assign(x=2000 + 10 * survey["x"], group=survey["group"].cat.codes * 5)
    run = fit(written(table, tmp_path), *GATE, "--categorical", "group")
    np.testing.assert_allclose(
        (figures(run) * np.tile([1, 10, 1, 1], 2)[:, None])[[1, 2, 3, 5, 6, 7]],
        figures(gated)[[1, 2, 3, 5, 6, 7]],
        atol=1e-3,
    )
    assert [line["value"] for line in run.summary["covariates"][:4]] == [None, None, "5", "10"]
    assert len(fit(tmp_path / "table.csv", *GATE, "--categorical", "all").summary["covariates"]) == 6


def test_k_is_chosen_and_threads_change_nothing(sortal, fit, tmp_path):
    path = written(surveys.draw_survey(np.random.default_rng(4), 7000), tmp_path)
    one, two = (fit(path, *GATE[2:], "--threads", threads) for threads in (1, 2))
    assert one.summary["k"] == 3
    for name in ("covariates.csv", "estimates.csv", "labels.csv", "model.json"):
        assert (one.folder / name).read_bytes() == (two.folder / name).read_bytes()
    (row,) = json.loads(sortal("criteria", path, "--range", 3, *GATE[2:], "--json").stdout)
    assert (row["log_likelihood"], row["parameters"]) == (one.summary["log_likelihood"], 68)


def test_a_covariate_that_rules_out_a_class_is_noted(fit, survey, gated, tmp_path):
    sure = (gated.labels["class"] == 2) & (gated.labels["probability"] > 0.99)
    run = fit(written(survey.assign(group=np.where(sure, "=sure", "a")), tmp_path), *GATE)
    assert any("finite" in note or "not identified" in note for note in run.summary["notes"])
    assert ",=sure" not in (run.folder / "covariates.csv").read_text()


@pytest.mark.parametrize(
    ("column", "message"),
    [(lambda t: 2 * t["x"] + 1, "follows from the covariates before it"), (1, "one value"), (np.nan, "is empty")],
)
def test_a_covariate_that_cannot_be_used_is_refused(sortal, survey, tmp_path, column, message):
    refused = sortal("fit", written(survey.assign(w=column), tmp_path), "--covariates", "x,w", status=None)
    assert refused.returncode != 0 and "'w'" in refused.stderr and message in refused.stderr


def test_the_bootstrap_and_shared_rows_refuse_covariates(sortal, mpi_fit, survey, gated, tmp_path):
    path = written(survey, tmp_path)
    assert "covariates.csv" in sortal("bootstrap", gated.folder, path, status=2).stderr
    assert "one process" in mpi_fit(2, path, *GATE, "--mpi", "rows", status=2).stderr
