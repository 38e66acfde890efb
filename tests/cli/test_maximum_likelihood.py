"""sortal fit --estimate ml, the structures of variance, and the figures that reviewers ask for."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from conftest import ROOT

SURVEY = ROOT / "examples" / "survey" / "survey.csv"
QUICK = ("--effort", "quick", "--starts", 6)


def criteria(sortal, *args):
    return json.loads(sortal("criteria", *args, "--json").stdout)


def estimates(run):
    return pd.read_csv(run.folder / "estimates.csv", dtype={"value": str})


def predictions(sortal, model, table, tmp_path):
    sortal("predict", model, table, "--memberships", "-o", tmp_path / "predicted.csv")
    return pd.read_csv(tmp_path / "predicted.csv")


@pytest.fixture(scope="module")
def habits(tmp_path_factory):
    path = tmp_path_factory.mktemp("habits") / "habits.csv"
    pd.read_csv(SURVEY).loc[:599, "television":"talks_politics"].to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def habits_fit(fit, habits):
    return fit(habits, "--classes", 3, "--estimate", "ml", *QUICK)


@pytest.fixture(scope="module")
def clouds(tmp_path_factory):
    """Two overlapping classes of three correlated columns."""
    rng = np.random.default_rng(3)
    cells = np.vstack(
        [rng.normal(size=(n, 3)) @ (np.eye(3) + 0.4 * rng.random((3, 3))) + gap for n, gap in [(250, 0), (150, 3)]]
    )
    path = tmp_path_factory.mktemp("clouds") / "clouds.csv"
    pd.DataFrame(cells.round(4), columns=list("abc")).to_csv(path, index=False)
    return path


def test_the_saved_model_is_that_of_the_table_over_k(sortal, habits, habits_fit, tmp_path):
    (row,) = criteria(sortal, habits, "--range", 3, *QUICK)
    summary = habits_fit.summary
    for key in ("log_likelihood", "parameters", "bic", "adjusted_bic", "entropy", "g_squared", "starts_at_best"):
        assert summary[key] == row[key]
    assert row["adjusted_bic"] == pytest.approx(-2 * row["log_likelihood"] + 23 * np.log(602 / 24))
    predicted = predictions(sortal, habits_fit.folder, habits, tmp_path)
    assert predicted["log_likelihood"].sum() == pytest.approx(row["log_likelihood"], abs=0.005)
    assert predicted["class"].tolist() == habits_fit.labels["class"].tolist()
    assert f"{row['log_likelihood']:,.2f}" in habits_fit.stdout
    assert f"{row['log_likelihood']:,.2f}" in (habits_fit.folder / "report.html").read_text()


def test_the_estimates_give_the_likelihood_and_the_classification_table(sortal, habits, habits_fit):
    table, found = pd.read_csv(habits), estimates(habits_fit)
    sizes = found.query("figure == 'size'")["estimate"].to_numpy()
    shares = found.query("figure == 'share'").pivot(index=["column", "value"], columns="class", values="estimate")
    joint = np.tile(sizes, (len(table), 1))
    for name, cells in table.items():
        joint *= shares.loc[name].reindex(cells).fillna(1).to_numpy()
    summary = habits_fit.summary
    assert np.log(joint.sum(axis=1)).sum() == pytest.approx(summary["log_likelihood"], abs=0.002)

    sums = pd.DataFrame(joint / joint.sum(axis=1, keepdims=True)).groupby(joint.argmax(axis=1)).sum().to_numpy()
    lines = pd.read_csv(habits_fit.folder / "classification.csv")
    np.testing.assert_allclose(
        lines["average_probability"], (sums / sums.sum(axis=1, keepdims=True)).ravel(), atol=1e-4
    )
    np.testing.assert_allclose(lines["share_of_class"], (sums / sums.sum(axis=0)).ravel(), atol=1e-4)

    complete = table.assign(chance=joint.sum(axis=1)).dropna().groupby(list(table))["chance"].agg(["size", "first"])
    seen, expected = complete["size"], complete["first"] * complete["size"].sum()
    assert summary["g_squared"] == pytest.approx(2 * (seen * np.log(seen / expected)).sum(), abs=0.01)
    assert summary["degrees_of_freedom"] == 2**7 - 1 - 23

    asked = json.loads(sortal("ask", habits_fit.folder, "radio", "--json").stdout)
    assert asked["probabilities"]["yes"] == pytest.approx(sizes @ shares.loc["radio", "yes"], abs=1e-6)


def test_goodness_of_fit_and_errors_of_shares_are_polca_s(fit, real_data):
    run = fit(real_data("gss82.csv"), "--classes", 2, "--estimate", "ml", *QUICK)
    assert (run.summary["g_squared"], run.summary["chi_squared"]) == pytest.approx((79.33723, 93.25329), abs=0.01)
    assert run.summary["degrees_of_freedom"] == 22
    assert estimates(run)["standard_error"][0] == pytest.approx(0.036526, rel=0.02)


@pytest.mark.parametrize(
    ("form", "mclust", "parameters"),
    [("EEI", -2464.383, 14), ("VVI", -2364.137, 20), ("EEE", -2445.890, 17), ("VVV", -2303.492, 29)],
)
def test_the_structures_of_variance_reach_mclust_s_likelihoods(fit, real_data, form, mclust, parameters):
    summary = fit(real_data("suite/numeric/diabetes.csv.gz"), "--classes", 3, "--variances", form).summary
    # Under EEE, mclust's one start stops at a lower maximum.
    assert summary["log_likelihood"] == pytest.approx(-2417.341 if form == "EEE" else mclust, abs=0.002)
    assert summary["log_likelihood"] >= mclust - 0.002
    assert summary["parameters"] == parameters and summary["variances"] == form


@pytest.mark.parametrize(("form", "kind"), [("vvi", "diag"), ("eee", "tied"), ("vvv", "full")])
def test_profiles_agree_with_scikit_learn(sortal, fit, clouds, tmp_path, form, kind):
    table, run = pd.read_csv(clouds).to_numpy(), fit(clouds, "--classes", 2, "--variances", form, *QUICK)
    peer = GaussianMixture(2, covariance_type=kind, tol=1e-10, reg_covar=0, max_iter=1000, random_state=0).fit(table)
    assert run.summary["bic"] == pytest.approx(peer.bic(table), abs=0.01)
    order = np.argsort(-peer.weights_)
    variances = peer.covariances_ if kind == "diag" else np.diagonal(peer.covariances_, axis1=-2, axis2=-1)
    truths = {"mean": peer.means_[order], "deviation": np.sqrt(np.broadcast_to(variances, (2, 3))[order])}
    profiles = pd.read_csv(run.folder / "profiles.csv")
    for figure, truth in truths.items():
        np.testing.assert_allclose(
            estimates(run).query(f"figure == '{figure}'")["estimate"], truth.T.ravel(), atol=1e-3
        )
        np.testing.assert_allclose(
            profiles.query(f"statistic == '{figure}'")[["class_1", "class_2"]], truth.T, atol=1e-3
        )
    predicted = predictions(sortal, run.folder, clouds, tmp_path)
    np.testing.assert_allclose(predicted[["p_1", "p_2"]], peer.predict_proba(table)[:, order], atol=1e-3)


def test_covariances_with_missing_cells_have_the_likelihood_and_errors_of_the_known_ones(fit, clouds, tmp_path):
    table = pd.read_csv(clouds)[["a", "b"]]
    table.loc[::5, "a"], table.loc[1::5, "b"] = np.nan, np.nan
    table.to_csv(tmp_path / "gaps.csv", index=False)
    run, cells = fit(tmp_path / "gaps.csv", "--classes", 2, "--variances", "EEE", *QUICK), table.to_numpy()

    def rows(theta):
        covariance, logs = np.array([[theta[5], theta[7]], [theta[7], theta[6]]]), np.zeros((len(cells), 2))
        for known in ([True, True], [True, False], [False, True]):
            own = (~np.isnan(cells) == known).all(axis=1)
            for k, share in enumerate((theta[0], 1 - theta[0])):
                normal = multivariate_normal(theta[[1 + k, 3 + k]][known], covariance[np.ix_(known, known)])
                logs[own, k] = np.log(share) + normal.logpdf(cells[own][:, known])
        return logsumexp(logs, axis=1)

    found = estimates(run)
    means, deviations = found.query("figure == 'mean'"), found.query("figure == 'deviation'")["estimate"].to_numpy()
    theta = np.array([found["estimate"][0], *means["estimate"], *deviations[::2] ** 2, 0.5])
    for _ in range(20):
        scores = np.column_stack([(rows(theta + step) - rows(theta - step)) / 2e-5 for step in 1e-5 * np.eye(8)])
        theta[7] += scores[:, 7].sum() / (scores[:, 7] ** 2).sum()
    assert rows(theta).sum() == pytest.approx(run.summary["log_likelihood"], abs=0.002)
    np.testing.assert_allclose(scores.sum(axis=0), 0, atol=0.05)
    steps = 1e-3 * np.eye(8)
    bends = [
        [rows(theta + a + b) + rows(theta - a - b) - rows(theta + a - b) - rows(theta - a + b) for a in steps]
        for b in steps
    ]
    bread = np.linalg.inv(np.sum(bends, axis=2) / 4e-6)
    errors = np.sqrt(np.diag(bread @ scores.T @ scores @ bread))
    np.testing.assert_allclose([found["standard_error"][0], *means["standard_error"]], errors[:5], rtol=0.01)
    deviation_errors = found.query("figure == 'deviation'")["standard_error"][::2]
    np.testing.assert_allclose(deviation_errors, errors[5:7] / (2 * deviations[::2]), rtol=0.02)


def test_errors_of_one_class_are_those_of_means_whatever_the_shape(fit, tmp_path):
    rng = np.random.default_rng(4)
    table = pd.DataFrame({"skewed": rng.exponential(size=400).round(3), "calls": rng.poisson(2, 400)})
    table.to_csv(tmp_path / "table.csv", index=False)
    run = fit(tmp_path / "table.csv", "--count", "calls", "--classes", 1, "--estimate", "ml")
    found = estimates(run).query("figure == 'mean'")
    assert run.summary["parameters"] == 3
    np.testing.assert_allclose(found[["estimate", "standard_error"]], np.c_[table.mean(), table.sem(ddof=0)], rtol=1e-3)


def test_the_ratio_test_rejects_too_few_classes_and_no_more(sortal, clouds, habits):
    options = ("--ratio-test", 19, *QUICK)
    rows = criteria(sortal, clouds, "--range", "1-3", "--variances", "EEE", *options)
    assert [row["ratio_p_value"] for row in rows[:2]] == [None, 0.05] and rows[2]["ratio_p_value"] > 0.05
    assert rows[1]["likelihood_ratio"] == pytest.approx(2 * (rows[1]["log_likelihood"] - rows[0]["log_likelihood"]))
    rows = criteria(sortal, habits, "--range", "3-4", *options)
    assert rows[0]["ratio_p_value"] == 0.05 < rows[1]["ratio_p_value"]


def test_the_bootstrap_refits_by_maximum_likelihood(sortal, habits, habits_fit, tmp_path):
    sortal("bootstrap", habits_fit.folder, habits, "--resamples", 40, "-o", tmp_path / "intervals.csv")
    resampled = pd.read_csv(tmp_path / "intervals.csv").query("figure == 'share'")
    both = resampled.merge(estimates(habits_fit), on=["class", "column", "value"])
    np.testing.assert_allclose(both["estimate_x"], both["estimate_y"], atol=1e-9)
    assert (both["standard_error_x"] / both["standard_error_y"]).median() == pytest.approx(1, abs=0.2)


def test_a_model_that_is_not_identified_says_so(fit, habits):
    run = fit(habits, "--ignore", "3-7", "--classes", 2, "--estimate", "ml", *QUICK)
    assert "not identified" in run.stdout and run.summary["degrees_of_freedom"] == -2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--estimate ml", "needs --classes"),
        ("--estimate map --classes 2", "mml or ml"),
        ("--variances VEV --classes 2", "EEI, VVI, EEE or VVV"),
        ("--estimate ml --classes 2 --objective partition", "--objective partition"),
        ("--estimate ml --classes 2 --average 2", "--average"),
        ("--estimate ml --classes 2 --dependencies tree", "--dependencies tree"),
        ("--estimate mml --covariates radio", "--estimate mml"),
        ("--starts 5", "--estimate ml"),
    ],
)
def test_what_cannot_go_with_it_is_refused(sortal, habits, options, message):
    assert message in sortal("fit", habits, *options.split(), status=2).stderr


def test_update_and_combine_refuse_it(sortal, habits, habits_fit, tmp_path):
    assert "maximum likelihood" in sortal("update", habits_fit.folder, habits, status=2).stderr
    refused = sortal("combine", habits_fit.folder, habits_fit.folder, "-o", tmp_path / "all", status=None)
    assert refused.returncode != 0 and "maximum likelihood" in refused.stderr


def test_copies_in_a_large_table_do_not_shrink_the_errors(fit, tmp_path):
    table = pd.DataFrame(np.random.default_rng(5).normal(size=(15_000, 3)).round(3)).add_prefix("x")
    pd.concat([table] * 4).to_csv(tmp_path / "table.csv", index=False)
    found = estimates(fit(tmp_path / "table.csv", "--classes", 1, "--estimate", "ml")).query("figure == 'mean'")
    np.testing.assert_allclose(found["standard_error"], table.sem(), rtol=0.02)
