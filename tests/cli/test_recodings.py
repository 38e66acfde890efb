"""Derived columns count once: a second code of one variable, the indicators of one question, a total of items."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score


@pytest.fixture
def table(planted, tmp_path):
    """A grade that has nothing to do with the classes, and a second column made from it."""

    def make(second):
        frame = pd.read_csv(planted.csv)
        level = np.random.default_rng(0).integers(6, size=len(frame))
        frame.assign(grade=np.array(list("abcdef"))[level], second=second(level)).to_csv(tmp_path / "t", index=False)
        return tmp_path / "t"

    return make


def test_a_category_in_numbers_buys_no_classes(fit, mpi_fit, planted, table):
    path = table(lambda level: 1.5 * level)
    done = fit(path)
    assert done.summary["k"] == planted.classes and "'second' is 'grade' in numbers" in done.stdout
    assert done.labels.equals(fit(path, "--describe", "second").labels)
    assert mpi_fit(3, path, "--mpi", "rows").summary["notes"] == done.summary["notes"]
    assert fit(path, "--real", "second", "--effort", "quick").summary["k"] > planted.classes


def test_a_code_beside_its_name_counts_once(fit, mpi_fit, sortal, planted, table):
    path = table(lambda level: 5 - level)
    done = fit(path)
    assert adjusted_rand_score(done.labels["class"], fit(planted.csv).labels["class"]) > 0.97
    assert mpi_fit(3, path, "--mpi", "rows").labels.equals(done.labels)
    assert fit(path, "--prior", "paper", "--effort", "quick").summary["k"] > planted.classes

    whole = pd.read_csv(path, dtype=str)
    holed = whole.assign(grade=whole.grade.mask(whole.index % 2 == 0), second=whole.second.mask(whole.index % 2 == 1))
    holed.to_csv(path, index=False)
    filled = pd.read_csv(StringIO(sortal("impute", done.folder / "model.json", path).stdout), dtype=str)
    assert filled[["grade", "second"]].equals(whole[["grade", "second"]])


def test_a_copy_must_hold_on_the_rows_of_every_process(mpi_fit, table):
    # The last rows exchange their second codes, which leaves the counts as they were.
    path = table(lambda level: np.r_[level[:-40], level[-40:][::-1]])
    model = mpi_fit(3, path, "--mpi", "rows", "--effort", "quick").folder / "model.json"
    assert "derived" not in model.read_text()


def test_a_coarser_column_is_no_recoding(sortal, table):
    assert "'grade'" not in sortal("inspect", table(lambda level: 1.5 * np.minimum(level, 4))).stdout


@pytest.fixture
def save(tmp_path):
    def write(frame, name="t.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


def items_of_three_classes(rng, rows=1500):
    chances = np.array([[0.9] * 8, [0.1] * 8, [0.9] * 4 + [0.1] * 4])[rng.integers(3, size=rows)]
    return pd.DataFrame(rng.random((rows, 8)) < chances).astype(int).add_prefix("item")


@pytest.mark.parametrize(("drop_first", "dtype"), [(False, int), (True, int), (False, bool)])
def test_the_indicators_of_a_question_count_once_in_any_order(fit, sortal, save, drop_first, dtype):
    rng = np.random.default_rng(1)
    twin = items_of_three_classes(rng).assign(region=rng.choice(list("nesw"), 1500, p=[0.4, 0.3, 0.2, 0.1]))
    spread = pd.get_dummies(twin, drop_first=drop_first, dtype=dtype)
    done = fit(save(spread[rng.permutation(spread.columns)]), "--no-join")
    assert done.summary["k"] == 3
    assert adjusted_rand_score(done.labels["class"], fit(save(twin), "--no-join").labels["class"]) > 0.97
    drawn = pd.read_csv(StringIO(sortal("sample", done.folder / "model.json", "--rows", 500).stdout))
    assert set(drawn.filter(like="region").sum(axis=1)) == ({0, 1} if drop_first else {1})


def test_indicators_of_noise_are_one_class(fit, save):
    rng = np.random.default_rng(2)
    noise = pd.DataFrame({name: rng.integers(values, size=1500).astype(str) for name, values in [("a", 4), ("b", 3)]})
    assert fit(save(pd.get_dummies(noise, dtype=int)), "--no-join").summary["k"] == 1


@pytest.mark.parametrize(
    "total",
    [
        lambda items: items.sum(axis=1),
        lambda items: items.mean(axis=1),
        lambda items: items.item0 + (1 - items.item3) + items.item5 + items.item6,
    ],
)
def test_a_total_of_items_is_only_described(fit, mpi_fit, save, total):
    items = items_of_three_classes(np.random.default_rng(3))
    path = save(pd.concat([total(items).rename("score"), items], axis=1))
    done = fit(path, "--no-join")
    assert "'score' is a total of" in done.stdout
    assert done.labels.equals(fit(save(items, "twin.csv"), "--no-join").labels)
    assert mpi_fit(2, path, "--mpi", "rows").summary["notes"] == done.summary["notes"]


def test_a_total_that_fails_in_one_row_is_no_total(sortal, save):
    items = items_of_three_classes(np.random.default_rng(4), 20_000)
    frame = items.assign(score=items.sum(axis=1))
    frame.loc[12_345, "score"] += 1
    assert "is a total of" not in sortal("inspect", save(frame)).stdout


@pytest.mark.parametrize("columns", [3, 6])
def test_columns_that_all_agree_show_their_classes(fit, save, columns):
    toy = pd.DataFrame({f"c{column}": ["x", "y"] * 100 for column in range(columns)})
    assert fit(save(toy)).summary["k"] == 2


def test_equal_sites_of_an_alignment_all_count(fit, save):
    rng = np.random.default_rng(5)
    sites = pd.DataFrame(rng.choice(list("ACGT"), (300, 30))).add_prefix("site")
    clade = rng.random(300) < 0.5
    for site, letters in [("site3", "AG"), ("site11", "CT"), ("site20", "GC")]:
        sites[site] = np.where(clade, *letters)
    assert adjusted_rand_score(fit(save(sites)).labels["class"], clade) == 1


def test_a_new_row_may_break_a_relation(fit, sortal, tmp_path):
    rng = np.random.default_rng(1)
    kind = rng.integers(3, size=400)
    frame = pd.DataFrame({"desk": kind == 0, "sink": kind == 1, "floor": np.array(list("abc"))[kind]})
    frame.assign(door=rng.choice(list("xy"), 400)).to_csv(tmp_path / "t.csv", index=False)
    done = fit(tmp_path / "t.csv")
    assert done.summary["columns"][0]["code"] == "derived"
    (tmp_path / "new.csv").write_text("desk,sink,floor,door\nTrue,True,,\nTrue,False,,\n")
    both, desk = pd.read_csv(
        StringIO(sortal("predict", done.folder / "model.json", tmp_path / "new.csv").stdout)
    ).log_likelihood
    # About one row in 400, and then the chances of a desk and of a sink.
    assert np.log(400) < desk - both < 2.5 * np.log(400)
