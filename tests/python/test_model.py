"""What a fitted estimator answers, against the command line and against pandas."""

import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.cluster.hierarchy import cut_tree, is_valid_linkage
from sklearn.metrics import adjusted_rand_score

from sortal import Classifier, Clusterer, InputError, SortalWarning, UsageError, load

from .conftest import PENGUINS


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def printed_table(done):
    return pd.read_csv(io.StringIO(done.stdout))


def test_the_two_interfaces_write_and_read_the_same_model(model, saved, penguins, fit, sortal):
    result = fit(PENGUINS, "--describe", "species", "--ignore", "year")
    assert np.array_equal(load(result.folder).predict_proba(penguins), model.predict_proba(penguins))
    theirs = printed_table(sortal("predict", saved, PENGUINS, "--memberships"))
    ours = model.assess(penguins)
    assert np.array_equal(ours["class"] + 1, theirs["class"])
    assert np.allclose(ours.iloc[:, 1:], theirs[ours.columns[1:]], atol=1e-4)
    assert np.allclose(model.predict_proba(penguins), theirs.filter(regex="^p_"), atol=1e-4)
    assert np.allclose(model.probabilities_, result.labels["probability"], atol=1e-4)


def test_a_damaged_model_is_refused(saved):
    saved.write_text(saved.read_text()[:-50])
    with pytest.raises(InputError, match="model.json"):
        load(saved)


def test_the_profiles_of_a_partition_are_its_means_and_shares(penguins):
    model = Clusterer(objective="partition").fit(penguins)
    profiles, by_class = model.profiles(), penguins.groupby(model.labels_)
    assert np.allclose(profiles.loc[("body_mass_g", "mean")], [*by_class["body_mass_g"].mean(), 4201.754], rtol=1e-4)
    shares = pd.crosstab(penguins["island"], model.labels_, normalize="columns")
    assert np.allclose(profiles.loc["island"].drop(columns="overall"), shares)
    assert model.message_length(penguins, model.labels_) == pytest.approx(model.message_lengths_["total"])
    assert model.message_length(penguins, penguins["sex"].fillna("?")) > model.message_lengths_["total"] + 100


@pytest.mark.parametrize("column", ["species", "body_mass_g"])
def test_answers_are_those_of_the_command_line(model, saved, penguins, sortal, column):
    ours = model.ask(penguins.set_axis(range(5, 349)), column)
    theirs = printed_table(sortal("ask", saved, column, "--data", PENGUINS)).iloc[:, -ours.shape[1] :]
    assert [name.removeprefix("p_") for name in theirs] == list(ours)
    assert np.allclose(ours, theirs, atol=1e-4)
    assert ours.index[0] == 5


@pytest.mark.parametrize(
    "convert",
    [lambda frame: frame, pd.DataFrame.convert_dtypes, lambda frame: frame.astype({"sex": "category"})],
)
def test_imputation_fills_the_blanks_alone_and_keeps_the_dtypes(model, saved, penguins, sortal, convert):
    table = convert(penguins)
    filled = model.impute(table)
    pd.testing.assert_frame_equal(filled, printed_table(sortal("impute", saved, PENGUINS)).astype(table.dtypes))
    assert table.isna().sum().sum() == 19


def test_imputation_takes_other_tables_and_leaves_unseen_values(model, penguins):
    expected = model.impute(penguins)
    assert np.array_equal(model.impute(penguins.to_numpy()), expected.to_numpy())
    assert model.impute(pl.from_pandas(penguins)).equals(pl.from_pandas(expected))
    assert np.array_equal(model.impute(penguins.assign(sex=penguins["sex"].fillna("?"))), expected)
    with pytest.warns(SortalWarning, match="Atlantis"):
        filled = model.impute(penguins[:2].assign(island=["Atlantis", None], sex=np.nan))
    assert filled["island"][0] == "Atlantis" and filled["island"][1] in set(penguins["island"])
    assert set(filled["sex"]) <= {"male", "female"}
    draws = [model.impute(penguins, draw=True, random_state=seed) for seed in (1, 1, 2)]
    assert draws[0].equals(draws[1]) and not draws[0].equals(draws[2])


def test_samples_are_those_of_the_command_line(model, saved, sortal):
    rows, labels = model.sample(3000, random_state=5)
    theirs = printed_table(sortal("sample", saved, "--rows", 3000, "--seed", 5))
    pd.testing.assert_frame_equal(rows.astype(theirs.dtypes), theirs)
    assert np.allclose(np.bincount(labels) / 3000, model.weights_, atol=0.03)
    assert set(model.sample(20, only_class=2)[1]) == {2}
    with pytest.raises(UsageError, match="no class 99"):
        model.sample(only_class=99)


def test_scipy_cuts_the_linkage_where_merged_does(model, penguins):
    linkage = model.linkage()
    assert is_valid_linkage(linkage)
    groups = cut_tree(linkage, 2).ravel()
    assert adjusted_rand_score(groups[model.labels_], model.merged(2).predict(penguins)) > 0.98


def test_a_tree_links_a_column_to_its_noisy_copy(planted, fit, tmp_path):
    table = pd.read_csv(planted.csv).iloc[:, :8]
    table["copy"] = table["c0"].where(table.index % 10 > 0, table["c0"].shift())
    table.to_csv(tmp_path / "table.csv", index=False)
    model = Clusterer(dependencies="tree").fit(table)
    assert model.dependent_pairs().iloc[0, :3].tolist() == ["linked", "c0", "copy"]
    assert np.array_equal(model.labels_ + 1, fit(tmp_path / "table.csv", "--dependencies", "tree").labels["class"])


def test_an_averaged_model_predicts_by_the_mean_of_its_seeds(planted):
    table = pd.read_csv(planted.csv)[:200]
    each = [np.exp(Clusterer(random_state=seed).fit(table).score_samples(table)) for seed in (1, 2)]
    averaged = Clusterer(average=2).fit(table).averaged_
    assert averaged.class_names_[-1].startswith("2.")
    assert np.allclose(averaged.score_samples(table), np.log(np.mean(each, axis=0)), atol=0.05)


def test_the_hierarchy_finds_planted_families():
    random = np.random.default_rng(0)
    families, own = random.integers(0, 3, (2, 30)), random.integers(0, 3, (12, 20))
    centres = np.hstack([families[np.arange(12) % 2], own])
    truth = np.arange(1800) % 12
    table = np.where(random.random((1800, 50)) < 0.1, random.integers(0, 3, (1800, 50)), centres[truth])
    model = Clusterer().fit(table)
    assert adjusted_rand_score(model.hierarchy()[2][model.labels_], truth % 2) == 1


def test_an_update_keeps_the_names_of_the_classes(planted):
    table = pd.read_csv(planted.csv)
    model = Clusterer().fit(table[:1500])
    before = np.take(model.class_names_, model.labels_)
    model.update(table)
    assert len(model.labels_) == 2000
    assert np.mean(np.take(model.class_names_, model.labels_[:1500]) == before) > 0.99


def test_the_report_shows_in_a_notebook_and_keeps_text_as_text(penguins, tmp_path, saved):
    report = Clusterer().fit(penguins.replace("Biscoe", '"><script>')).report()
    assert report._repr_html_().startswith("<iframe sandbox") and report._repr_html_().count("<") == 2
    report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<svg" in page and "<script>" not in page and "body_mass_g" in str(report)
    with pytest.raises(UsageError, match="loaded"):
        load(saved).report()


def test_a_classifier_learns_what_the_command_line_learns(penguins, sortal, tmp_path):
    penguins.loc[::2, "species"] = None
    penguins.loc[penguins["species"] == "Gentoo", "species"] = None
    penguins.to_csv(tmp_path / "some.csv", index=False)
    sortal("learn", tmp_path / "some.csv", "--class", "species", "-o", tmp_path / "out")
    theirs = pd.read_csv(tmp_path / "out" / "labels.csv")["class"]
    X, y = penguins.drop(columns="species"), penguins["species"]
    for model in (Classifier().fit(X, y), Classifier().fit(X, y.tolist()), Classifier().fit(penguins, "species")):
        assert model.labels_.tolist() == theirs.tolist()
        assert model.classes_[:3].tolist() == ["Adelie", "Chinstrap", "new 1"]
    assert model.summary_["learning"] == json.loads((tmp_path / "out" / "summary.json").read_text())["learning"]
    assert np.array_equal(load(tmp_path / "out").predict(X), model.predict(X))
    assert Classifier(new_classes=False).fit(X, y).classes_.tolist() == ["Adelie", "Chinstrap"]


@pytest.mark.parametrize("names", [["yes", "Yes", "NA"], [10, -1, 2], [True, False, False], ["", " a", "a"]])
def test_labels_come_back_as_they_were_given(penguins, names, tmp_path):
    y = np.array(names)[pd.factorize(penguins.pop("species"))[0]]
    model = Classifier().fit(penguins, y)
    assert model.classes_.tolist() == sorted(set(names))
    assert model.predict(penguins).dtype == y.dtype and model.score(penguins, y) > 0.85
    model.save(tmp_path / "model.json")
    assert load(tmp_path / "model.json").predict(penguins).tolist() == model.predict(penguins).tolist()


def test_criteria_and_bootstrap_are_the_commands(model, saved, penguins, sortal, tmp_path):
    options = ("--describe", "species", "--ignore", "year", "--range", "1-2", "--starts", 3)
    sortal("criteria", PENGUINS, *options, "-o", tmp_path / "criteria.csv")
    expected = pd.read_csv(tmp_path / "criteria.csv", index_col="k")
    pd.testing.assert_frame_equal(model.criteria(penguins, range(1, 3), starts=3), expected)
    sortal("bootstrap", saved, PENGUINS, "--resamples", 3, "-o", tmp_path / "intervals.csv")
    expected, found = pd.read_csv(tmp_path / "intervals.csv"), load(saved).bootstrap(penguins, 3)
    pd.testing.assert_frame_equal(found.assign(**{"class": found["class"] + 1}), expected, check_dtype=False)
    with pytest.raises(InputError, match="give that table"):
        model.bootstrap(penguins[1:])
    with pytest.raises(UsageError, match="n_classes"):
        model.criteria(penguins, [2, 4])
