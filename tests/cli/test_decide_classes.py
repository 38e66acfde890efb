"""From relational facts to a table, and from a class model to a plan for each row."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import norm

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "decide"


@pytest.fixture
def facts(sortal, tmp_path):
    def run(text, *args, status=0):
        (tmp_path / "facts").write_text(text)
        done = sortal("facts", tmp_path / "facts", "--rows", "room", *args, status=status)
        return done.stderr if status else done.stdout.splitlines()

    return run


def test_relations_become_attributes(facts):
    assert facts(
        """room(room2). room(room5). room(room9). door(door3). door(door4). lit(room5).
        connects(door3, room2, room5). connects(door3, room5, room2). connects(door4, room2, room9).
        area(room2, 12.5). area(room9, 8). label(room2, '=1+1').
        has(room2, desk). has(room2, sink). has(room5, desk). has(room9, desk)."""
    ) == [
        "room,lit,connects_door_count,area,label,has_desk,has_sink",
        "room2,no,2,12.5,'=1+1,yes,yes",
        "room5,yes,1,,,yes,no",
        "room9,no,1,8,,yes,no",
    ]


def test_links_between_rows_are_counted(facts):
    text = "room(a). room(b). room(c). above(a, b). above(a, c). above(b, a)."
    assert facts(text) == ["room,above_count", "a,2", "b,1", "c,1"]
    assert facts(text, "--by-position") == ["room,above_1_count,above_2_count", "a,2,1", "b,1,1", "c,0,1"]


def test_bad_facts_are_refused(facts):
    assert "facts:2: X is a variable" in facts("room(a).\nlit(X).", status=2)
    assert "facts:1: only facts" in facts("room(a) :- lit(a).", status=2)
    assert "types: hall" in facts("hall(a).", status=2)


@pytest.fixture
def plans(sortal, tmp_path):
    def run(model, rows, utilities, costs, *args, status=0):
        for name, text in {"rows": rows, "utilities": utilities, "costs": costs}.items():
            (tmp_path / name).write_text(text)
        files = (tmp_path / "rows", "--utilities", tmp_path / "utilities", "--costs", tmp_path / "costs")
        done = sortal("decide", model, *files, *args, status=status)
        return done.stderr if status else pd.read_csv(io.StringIO(done.stdout))

    return run


@pytest.fixture(scope="module")
def parts(fit, tmp_path_factory):
    """Weights .7 and .3; P(a) .2 and .8; P(b) .1 and .6; x normal about 0 and 2. Other columns give the class away."""
    path = tmp_path_factory.mktemp("parts") / "parts.csv"
    tables = []
    for kind, rows, a, b, mean in [("good", 14000, 0.2, 0.1, 0), ("bad", 6000, 0.8, 0.6, 2)]:
        share = (np.arange(rows) + 0.5) / rows
        flags = {name: np.where(share < p, "yes", "no") for name, p in (("a", a), ("b", b))}
        x = np.random.default_rng(0).permutation(norm.ppf(share, mean).round(3))
        tables.append(pd.DataFrame({**flags, "x": x, **{f"sign{i}": kind for i in range(8)}}))
    pd.concat(tables).to_csv(path, index=False)
    return fit(path, "--classes", 2).folder


ROWS = "a,b,x\n?,?,?\nyes,?,?\nno,no,-1\n"
UTILITIES = "action,1,2\nkeep,10,-50\nscrap,-10,0\n"
COSTS = "column,cost\na,2\nb,1\n"


def test_what_to_measure_next(plans, parts):
    one = plans(parts, ROWS, UTILITIES, COSTS)
    assert list(one.action) == ["scrap", "scrap", "keep"] and one.measure[0] == "a" and pd.isna(one.measure[2])
    assert [one.expected_utility[0], one.gain_a[0], one.gain_b[0]] == approx([-7, 6.2, 5.6], abs=0.01)
    assert list(one.gain_a.isna()) == [False, True, True]
    two = plans(parts, ROWS, "action;2;other\r\nkeep;-50,0;10,0\r\nscrap;0;-10\r\n", COSTS, "--depth", 2)
    assert (two.measure[0], two.plan_utility[0]) == ("b", approx(-0.62, abs=0.01))


def test_costs_are_found_by_their_headings(plans, parts):
    reordered = plans(parts, ROWS, UTILITIES, "cost,remarks,column\n2,slow,a\n1,,b\n")
    assert reordered.equals(plans(parts, ROWS, UTILITIES, COSTS))


def test_measuring_a_number(plans, parts):
    cut = 1 + np.log(0.7 * 20 / (0.3 * 50)) / 2  # Keep below it.
    gain = 0.7 * 20 * norm.cdf(cut) - 0.3 * 50 * norm.cdf(cut - 2)
    assert plans(parts, ROWS, UTILITIES, "column,cost\nx,1\n").gain_x[0] == approx(gain - 1, abs=0.1)


@pytest.fixture(scope="module")
def linked_parts(fit, tmp_path_factory):
    """As `parts`, but within a class y has correlation .8 with x, and b copies a nine times in ten."""
    path = tmp_path_factory.mktemp("linked") / "parts.csv"
    rng = np.random.default_rng(0)
    tables = []
    for kind, rows, p, mean in [("good", 14000, 0.2, 0), ("bad", 6000, 0.8, 2)]:
        a = rng.random(rows) < p
        b = a ^ (rng.random(rows) < 0.1)
        x, y = rng.multivariate_normal([mean, 0], [[1, 0.8], [0.8, 1]], rows).round(3).T
        flags = {"a": np.where(a, "yes", "no"), "b": np.where(b, "yes", "no")}
        tables.append(pd.DataFrame({**flags, "x": x, "y": y, **{f"sign{i}": kind for i in range(2)}}))
    pd.concat(tables).to_csv(path, index=False)
    return fit(path, "--classes", 2, "--dependencies", "tree").folder


def gain_from_normal(good, means, deviation):
    """Of seeing a number whose mean is lower if good, when P(good) is `good`. Keeping gains 20 or loses 50."""
    stakes = np.array([20 * good, -50 * (1 - good)])
    cut = np.mean(means) + deviation**2 * np.log(-stakes[0] / stakes[1]) / (means[1] - means[0])
    return stakes @ norm.cdf(cut, means, deviation) - max(stakes.sum(), 0)


def test_a_measurement_depends_on_the_known_cells(plans, linked_parts):
    found = plans(linked_parts, "a,b,x,y\n?,?,?,?\n?,?,?,1\nyes,?,?,?\n", UTILITIES, "column,cost\nb,0\nx,0\n")
    assert found.gain_x[0] == approx(gain_from_normal(0.7, [0, 2], 1), abs=0.2)
    # Alone, y says nothing of the class, but it makes x sharper.
    assert found.gain_x[1] == approx(gain_from_normal(0.7, [0.8, 2.8], 0.6), abs=0.2)
    # Alone, b is telling. Once a is known it is noise.
    assert [found.gain_b[0], found.gain_b[2]] == approx([0.7 * 0.74 * 20 - 0.3 * 0.26 * 50, 0], abs=0.2)


def test_deep_plans_need_measurements_that_are_independent_of_each_other(plans, linked_parts):
    rows = "a,b,x,y\n?,?,?,?\n"
    for first, second in ("xy", "ab"):
        costs = f"column,cost\n{first},1\n{second},1\n"
        assert f"{first}, {second} are not" in plans(linked_parts, rows, UTILITIES, costs, "--depth", 2, status=2)
    one, two = (plans(linked_parts, rows, UTILITIES, "column,cost\nb,0\nx,0\n", "--depth", depth) for depth in (1, 2))
    assert two.plan_utility[0] > one.plan_utility[0] + 0.1


@pytest.mark.parametrize(
    ("utilities", "costs", "words"),
    [
        ("action,1\nkeep,1\n", COSTS, "class 2 has no utilities"),
        ("action,1,poor\nkeep,1,2\n", COSTS, "no class 'poor'"),
        ("action,,1,other\nkeep,1,2,3\n", COSTS, "column 2 has no name"),
        ("action,1,2\nkeep,1,\n", COSTS, "not a number"),
        (UTILITIES, "column,cost\nc,1\n", "no column 'c'"),
        (UTILITIES, "column,cost\na,-1\n", "negative"),
        (UTILITIES, "a,2\nb,1\n", "header column,cost"),
    ],
)
def test_bad_utilities_and_costs_are_refused(plans, parts, utilities, costs, words):
    assert words in plans(parts, ROWS, utilities, costs, status=2)


def test_the_rooms_from_facts_to_a_decision(sortal, fit, plans, tmp_path):
    sortal("facts", EXAMPLES / "rooms.facts", "--rows", "room", "-o", tmp_path / "rooms.csv")
    model = fit(tmp_path / "rooms.csv")
    utilities, costs = ((EXAMPLES / f"room_{name}.csv").read_text() for name in ("utilities", "costs"))
    sinks = (pd.read_csv(tmp_path / "rooms.csv").has_sink == "yes").groupby(model.labels["class"]).mean()
    assert {str(k) for k in sinks.index[sinks > 0.5]} == set(utilities.split()[0].split(",")[1:-1])
    glimpsed = sortal("facts", EXAMPLES / "glimpsed_rooms.facts", "--rows", "room").stdout
    found = plans(model.folder, glimpsed, utilities, costs, "--depth", 2).set_index("room")
    assert (found.action["north"], found.action["east"]) == ("enter", "pass")
    assert pd.isna(found.measure["east"]) and found.measure["west"] == "floor"
