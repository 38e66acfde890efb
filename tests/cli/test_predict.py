"""Predictions, questions, imputation and synthetic rows, checked against sums over the whole joint table."""

import io
import itertools
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

FIXTURES = Path(__file__).parent / "fixtures"


class JointTable:
    """The probability of every class and combination of values, by equation 10 on the counts in model.json."""

    def __init__(self, folder):
        model = json.loads((folder / "model.json").read_text())
        self.values = {column["name"]: column["values"] for column in model["columns"]}
        self.codes = {column["code"] for column in model["columns"]}
        mass = np.array(model["shaping"]["mass"]["classes"])[:, 0]
        self.joint = np.append(mass + 0.5, 0.5) / (mass + 0.5).sum()  # The last class is a new, empty one.
        for column in model["columns"]:
            counts = np.array([*column["counts"]["classes"], np.zeros(len(column["values"]) + 1)])
            if column["code"] == "background":
                counts[:] = 0 if column["flat"] else column["counts"]["all"]
            shares = (counts[:, :-1] + 0.5) / (counts[:, :-1] + 0.5).sum(1, keepdims=True)
            self.joint = np.einsum("k...,kv->k...v", self.joint, shares)

    def of(self, row):
        """For each class: the probability of it and of the row's known cells."""
        cells = [values.index(row[name]) if row.get(name) else slice(None) for name, values in self.values.items()]
        return self.joint[(slice(None), *cells)].reshape(len(self.joint), -1).sum(1)

    def given(self, row, name, single_class=False):
        by_class = np.array([self.of({**row, name: value})[:-1] for value in self.values[name]])
        odds = by_class[:, by_class.sum(0).argmax()] if single_class else by_class.sum(1)
        return odds / odds.sum()


@pytest.fixture(scope="module")
def small(fit, tmp_path_factory):
    """A model with columns by class, shared and flat, and every row that it could meet, blanks included."""
    folder = tmp_path_factory.mktemp("small")
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 3000, p=[0.5, 0.3, 0.2])
    letters = np.array(list("xyz"))
    table = {name: letters[np.where(rng.random(3000) < 0.7, labels, rng.integers(3, size=3000))] for name in "abcd"}
    table |= {"shared": letters[(rng.random(3000) < 0.2) * 1], "flat": letters[np.arange(3000) % 2]}
    pd.DataFrame(table).to_csv(folder / "train.csv", index=False)
    model = fit(folder / "train.csv").folder
    truth = JointTable(model)
    assert truth.codes == {"categorical", "background"}
    rows = pd.DataFrame(itertools.product(*[[*values, ""] for values in truth.values.values()]), columns=list(table))
    rows = rows.sample(300, random_state=0)
    rows.to_csv(folder / "rows.csv", index=False)
    return model, truth, folder / "rows.csv", rows.to_dict("records")


@pytest.fixture(scope="module")
def numeric(fit, tmp_path_factory):
    """A model with a numeric column for each code, one with a spike, and two in the background."""
    rng = np.random.default_rng(1)
    n = 4000
    k = rng.integers(2, size=n)
    table = pd.DataFrame({name: np.where(rng.random(n) < 0.97, k, 1 - k) for name in "abcd"}).replace(
        {0: "no", 1: "yes"}
    )
    table["normal"] = rng.normal(3 * k - 1, 1).round(1)
    table["skewed"] = np.exp(rng.normal(2 + k, 0.6)).round(1)
    table["count"] = rng.poisson(3 + 17 * k)
    table["lumpy"] = (rng.uniform(0, 1, n) + np.where(k, 1, 2 * rng.integers(2, size=n))).round(2)
    table["spiked"] = (rng.normal(10 + 4 * k, 1) * (rng.random(n) < 0.3 + 0.4 * k)).round(1)
    table["apart"] = (rng.uniform(-3, 3, n) * (rng.random(n) < 0.5)).round(1)
    table["heavy"] = rng.standard_t(4, n).round(1)
    path = tmp_path_factory.mktemp("numeric") / "train.csv"
    table.to_csv(path, index=False)
    return fit(path, "--classes", 2, "--count", "count"), table, path


@pytest.fixture(scope="module")
def run(sortal):
    """run(command, model, table, *options) pipes a table through a command and reads what it prints."""

    def through(*args, table=None):
        done = sortal(*args, input=None if table is None else table.to_csv(index=False))
        return pd.read_csv(io.StringIO(done.stdout))

    return through


def test_predictions_equal_sums_over_the_joint_table(run, small):
    model, truth, path, rows = small
    found = run("predict", model, path, "--memberships")
    joint = np.array([truth.of(row) for row in rows])
    memberships = joint[:, :-1] / joint[:, :-1].sum(1, keepdims=True)
    assert list(found)[:5] == ["row", "class", "probability", "log_likelihood", "new_class_probability"]
    assert list(found["class"]) == list(memberships.argmax(1) + 1)
    np.testing.assert_allclose(found["probability"], memberships.max(1), atol=3e-6)
    np.testing.assert_allclose(found.filter(regex="^p_"), memberships, atol=3e-6)
    np.testing.assert_allclose(found["log_likelihood"], np.log(joint[:, :-1].sum(1)), atol=1e-5)
    np.testing.assert_allclose(found["new_class_probability"], joint[:, -1] / joint.sum(1), rtol=6e-4)


@pytest.mark.parametrize("single_class", [False, True])
@pytest.mark.parametrize("name", ["b", "shared"])
def test_answers_and_imputations_equal_sums_over_the_joint_table(sortal, run, small, name, single_class):
    model, truth, path, rows = small
    flags = ["--single-class"] * single_class
    expected = np.array([truth.given(row, name, single_class) for row in rows])
    answers = run("ask", model, name, "--data", path, *flags)
    np.testing.assert_allclose(answers.filter(regex="^p_"), expected, atol=3e-6)
    best = np.array(truth.values[name])[expected.argmax(1)]
    assert list(answers["answer"]) == list(best)
    assert list(run("impute", model, path, *flags)[name]) == [row[name] or best[i] for i, row in enumerate(rows)]
    one = json.loads(sortal("ask", model, name, "a=x", "c=z", "--json", *flags).stdout)
    assert list(one["probabilities"].values()) == pytest.approx(
        truth.given({"a": "x", "c": "z"}, name, single_class), abs=3e-6
    )


def test_surprises_are_lengths_given_the_rest_of_the_row(run, small):
    model, truth, path, rows = small
    found = run("predict", model, path, "--surprises", 6)
    allowances = {name: [] for name in truth.values}
    for row, line in zip(rows, found.to_dict("records"), strict=True):
        listed = [[line[f"surprise_{i}_{part}"] for part in ("column", "value", "nats")] for i in range(1, 7)]
        listed = [cell for cell in listed if not np.isnan(cell[2])]
        assert {name: value for name, value, _ in listed} == {name: value for name, value in row.items() if value}
        assert listed == sorted(listed, key=lambda cell: -cell[2])
        for name, value, nats in listed:
            allowances[name].append(-np.log(truth.given(row, name)[truth.values[name].index(value)]) - nats)
    assert all(np.ptp(allowance) < 1e-4 for allowance in allowances.values())
    assert allowances["flat"][0] == pytest.approx(np.log(2), abs=1e-4)


def test_drawn_rows_follow_the_joint_table(run, small):
    model, truth, _, _ = small

    def fits(table, joint):
        counts = np.zeros(joint.shape)
        codes = [pd.Categorical(table[name], values).codes for name, values in truth.values.items()]
        np.add.at(counts, tuple(codes[-joint.ndim :]), 1)
        return stats.chisquare(counts.ravel(), joint.ravel() / joint.sum() * len(table)).pvalue > 1e-3

    drawn = run("sample", model, "--rows", 50000, "--class-column", "k", "--threads", 3)
    assert fits(drawn, truth.joint[:-1].sum(0))
    assert fits(drawn[drawn["k"] == 2], truth.joint[1])
    assert fits(run("sample", model, "--rows", 20000, "--class", 3), truth.joint[2])
    assert run("sample", model, "--rows", 20000, "--class-column", "k", "--threads", 1).equals(drawn[:20000])
    assert not run("sample", model, "--rows", 100, "--class-column", "k", "--seed", 2).equals(drawn[:100])
    blanks = pd.DataFrame({name: ["y" if name == "a" else ""] * 30000 for name in truth.values})
    assert fits(run("impute", model, "-", "--draw", table=blanks), truth.joint[:-1, 1].sum(0))


def test_predicting_the_training_rows_reproduces_the_labels(sortal, numeric, tmp_path):
    fitted, _, path = numeric
    sortal("predict", fitted.folder / "model.json", path, "-o", tmp_path / "again.csv")
    again = pd.read_csv(tmp_path / "again.csv")
    assert again[["row", "class", "probability"]].equals(fitted.labels.drop(columns="part"))
    # Plugging in the fitted parameters saves their cost, and little else.
    assert -again["log_likelihood"].sum() / np.log(2) == pytest.approx(fitted.summary["mixture_bits"], rel=0.005)


@pytest.mark.parametrize(
    ("name", "code", "step"),
    [
        ("normal", "normal", 0.1),
        ("skewed", "log-normal", 0.1),
        ("count", "poisson", 1),
        ("lumpy", "bins", 0.01),
        ("spiked", "normal", 0.1),
        ("apart", None, 0.1),
        ("heavy", None, 0.1),
    ],
)
def test_a_numeric_column_has_one_distribution_in_every_command(sortal, run, numeric, name, code, step):
    fitted, train, _ = numeric
    assert {column["name"]: column.get("code") for column in fitted.summary["columns"]}[name] == code
    grid = (np.arange(-1000, 3000) * step).round(2)
    rows = pd.DataFrame({"a": "yes", name: [np.nan, *grid]})
    found = run("predict", fitted.folder, "-", "--surprises", 2, table=rows)
    log_given_a = (found["log_likelihood"][1:] - found["log_likelihood"][0]).to_numpy()
    chances = np.exp(log_given_a)
    assert chances.sum() == pytest.approx(1, abs=0.02)

    surprise = np.where(found["surprise_1_column"] == name, found["surprise_1_nats"], found["surprise_2_nats"])[1:]
    assert np.ptp((surprise + log_given_a)[log_given_a > -200]) < 0.01

    answer = json.loads(sortal("ask", fitted.folder, name, "a=yes", "--json").stdout)
    spread = train[name].std()
    assert answer["mean"] == pytest.approx(chances @ grid / chances.sum(), abs=0.05 * spread)
    for key in ("q05", "q25", "q50", "q75", "q95"):
        share = int(key[1:]) / 100
        assert chances[grid < answer[key]].sum() - 0.02 <= share <= chances[grid <= answer[key]].sum() + 0.02
    assert run("impute", fitted.folder, "-", table=rows[:1])[name][0] == pytest.approx(answer["mean"], abs=step / 2)

    drawn = run("impute", fitted.folder, "-", "--draw", table=rows.iloc[[0] * 5000])[name].sort_values()
    assert drawn.isin(grid).all()
    assert np.abs(drawn.searchsorted(grid, side="right") / 5000 - chances.cumsum()).max() < 0.035


def test_an_outlier_is_named_and_belongs_to_no_class(run, numeric):
    fitted, train, _ = numeric
    rows = train[:50].copy()
    rows.loc[7, "normal"] = 1e12
    rows.loc[8, ["skewed", "count"]] = -5
    found = run("predict", fitted.folder, "-", "--surprises", 1, table=rows)
    assert np.isfinite(found["log_likelihood"]).all()
    assert set(found["log_likelihood"].nsmallest(2).index) == {7, 8}
    assert found["surprise_1_column"][7] == "normal"
    assert found["new_class_probability"][7] > 0.99
    assert found["new_class_probability"].median() < 1e-4


def test_memberships_are_calibrated_and_weighing_beats_the_single_class(fit, run, plant, tmp_path):
    planted = plant("overlap", rows=20000)
    table = pd.read_csv(planted.csv)
    table[:12000].to_csv(tmp_path / "train.csv", index=False)
    fitted = fit(tmp_path / "train.csv", "--classes", planted.classes)
    meaning = pd.crosstab(fitted.labels["class"], planted.labels[:12000]).idxmax(axis=1)
    found = run("predict", fitted.folder, "-", table=table[12000:])
    right = pd.Series(found["class"].map(meaning) == planted.labels[12000:])
    bins = pd.qcut(found["probability"], 5, labels=False)
    np.testing.assert_allclose(right.groupby(bins).mean(), found["probability"].groupby(bins).mean(), atol=0.05)

    def log_loss(*flags):
        answers = run("ask", fitted.folder, "c0", "--data", "-", *flags, table=table[12000:])
        return -np.log(np.where(table["c0"][12000:] == "a", answers["p_a"], answers["p_b"])).mean()

    assert log_loss() < log_loss("--single-class") - 0.005


def test_an_unseen_value_is_missing_and_is_never_overwritten(sortal, small):
    model = small[0]
    text = "a,b,c,d,shared,flat,note\nx,w,x,,y,x,=1+1\nx,,x,,y,x,NA\ny,y,NA,y,x,x,\n"
    done = sortal("predict", model, "-", input=text)
    assert "'b'" in done.stderr
    assert "'w'" in done.stderr
    lines = [line.partition(",")[2] for line in done.stdout.splitlines()]
    assert lines[1].rsplit(",", 1)[0] == lines[2].rsplit(",", 1)[0]  # But for `anomaly`.
    imputed = sortal("impute", model, "-", input=text).stdout
    assert imputed == "a,b,c,d,shared,flat,note\nx,w,x,x,y,x,'=1+1\nx,x,x,x,y,x,NA\ny,y,y,y,x,x,\n"


def test_columns_are_matched_by_name_and_a_row_scores_the_same_alone(sortal, run, numeric):
    fitted, train, _ = numeric

    def predict(table):
        return run("predict", fitted.folder, "-", "--memberships", table=table).drop(columns="row").to_numpy()

    expected = predict(train)
    assert (predict(train.iloc[:, ::-1].assign(extra="x")) == expected).all()
    assert (predict(train[1234:1235]) == expected[1234]).all()
    assert (predict(train.drop(columns="b")) == predict(train.assign(b=""))).all()
    assert "'b'" in sortal("predict", fitted.folder, "-", input=train.drop(columns="b").to_csv(index=False)).stderr


def test_a_row_with_only_its_id_gets_the_class_proportions(run, small):
    model, truth, _, _ = small
    found = run("predict", model, "-", "--id", "who", "--memberships", table=pd.DataFrame({"who": ["ann"], "a": [""]}))
    assert (found["who"][0], found["log_likelihood"][0]) == ("ann", 0)
    np.testing.assert_allclose(found.filter(regex="^p_").iloc[0], truth.of({})[:-1], atol=2e-6)


def test_imputing_a_file_with_decimal_commas_equals_imputing_the_clean_one(sortal, run, numeric):
    fitted, train, _ = numeric
    rows = train[:200].mask(np.random.default_rng(0).random((200, train.shape[1])) < 0.2)
    clean = run("impute", fitted.folder, "-", table=rows)
    assert clean.notna().all(axis=None)
    pd.testing.assert_frame_equal(clean.where(rows.notna()), rows, check_dtype=False, check_exact=True)
    european = sortal("impute", fitted.folder, "-", input=rows.to_csv(index=False, sep=";", decimal=",")).stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(european)), clean, check_dtype=False)


def test_a_described_column_can_be_asked_and_imputed(sortal, fit, run, numeric):
    _, train, path = numeric
    model = fit(path, "--classes", 2, "--describe", "d,normal").folder
    assert json.loads(sortal("ask", model, "d", "a=yes", "count=20", "--json").stdout)["answer"] == "yes"
    assert run("impute", model, "-", table=train.assign(normal=np.nan))["normal"].corr(train["normal"]) > 0.8
    assert "only described" in sortal("ask", model, "a", "d=yes", status=2).stderr


def test_memory_does_not_grow_with_the_rows(program, small):
    def peak_kilobytes(megabytes):
        command = [program, "predict", small[0], "-", "--threads", "2", "-q"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            process.stdin.write(b"a,b,c,d,shared,flat,note\n")
            for _ in range(megabytes):
                process.stdin.write((b"x,y,z,x,y,x," + b"n" * 51 + b"\n") * 16384)
            status = Path(f"/proc/{process.pid}/status").read_text()
        assert process.returncode == 0
        return int(status.split("VmHWM:")[1].split()[0])

    if "ASAN_OPTIONS" in os.environ:
        pytest.skip("the address sanitizer holds on to freed memory")
    assert peak_kilobytes(120) < peak_kilobytes(40) + 10000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("ask e", "it has 'a', 'b', 'c'"),
        ("ask a b=w", "it has 'x', 'y'"),
        ("ask a b", "COLUMN=VALUE"),
        ("ask a a=x", "both asked and given"),
        ("sample --class 9", "from 1 to 3"),
        ("sample --class-column a", "already has"),
    ],
)
def test_a_bad_request_is_explained(sortal, small, words, message):
    command, *rest = words.split()
    assert message in sortal(command, small[0], *rest, status=2).stderr


def test_no_output_replaces_an_input_or_is_left_half_written(sortal, numeric, tmp_path):
    fitted, train, path = numeric
    assert "would be lost" in sortal("impute", fitted.folder, path, "-o", path, status=2).stderr
    assert "would be lost" in sortal("sample", fitted.folder, "-o", fitted.folder / "model.json", status=2).stderr
    ragged = train.to_csv(index=False) + "yes," * 20 + "no\n"
    assert "line 4002" in sortal("predict", fitted.folder, "-", "-o", tmp_path / "p.csv", input=ragged, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_model_of_format_1_predicts_as_it_did_even_if_reformatted(run, tmp_path):
    model = json.loads((FIXTURES / "format_1_model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(model, indent=4, sort_keys=True), newline="\r\n")
    expected = pd.read_csv(FIXTURES / "format_1_predictions.csv")
    for path in (FIXTURES / "format_1_model.json", tmp_path):
        found = run("predict", path, FIXTURES / "format_1_rows.csv").drop(columns="anomaly")
    pd.testing.assert_frame_equal(found, expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: text.replace('"all":[3000]', '"all":[3001]'), "checksum"),
        (lambda text: text.replace('"checksum"', '"sum"'), "damaged"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "newer"),
        (lambda text: '{"k": 3}', "not a Sortal model"),
        (lambda text: "a,b\n1,2\n", "not a Sortal model"),
    ],
)
def test_a_model_that_cannot_be_trusted_is_named(sortal, small, tmp_path, spoil, message):
    (tmp_path / "bad.json").write_text(spoil((small[0] / "model.json").read_text()))
    error = sortal("predict", tmp_path / "bad.json", small[2], status=2).stderr
    assert "bad.json" in error
    assert message in error


def test_long_lines_come_in_order_with_their_ids(sortal, fit, plant, tmp_path):
    """Lines of this many cells are made a few rows at a time."""
    table = pd.read_csv(plant("codes", rows=3000, classes=2, categorical=4, values=(800, 800), concentration=9.0).csv)
    table.assign(id="r" + table.index.astype(str)).to_csv(tmp_path / "table.csv", index=False)
    model = fit(tmp_path / "table.csv", "--id", "id", "--classes", 2, "--all-columns", "--effort", "quick").folder
    lines = sortal("ask", model, "c0", "--data", tmp_path / "table.csv").stdout.splitlines()
    assert [line.split(",", 2)[:2] for line in lines[1:]] == [[str(row + 1), f"r{row}"] for row in range(3000)]
    alone = sortal("ask", model, "c0", "--data", "-", input=table[-1:].to_csv(index=False)).stdout
    assert alone.splitlines()[1].split(",")[-700:] == lines[-1].split(",")[-700:]
