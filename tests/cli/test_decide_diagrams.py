"""Diagrams in BIFXML, against published optima and pyAgrum."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pytest import approx

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "decide"
CASES = Path(__file__).parent / "decide_cases"


@pytest.fixture(scope="module")
def solved(sortal):
    return lambda *args: json.loads(sortal("decide", *args, "--json").stdout)


@pytest.fixture(scope="module")
def peer():
    """peer(path) is pyAgrum's optimum."""
    gum = pytest.importorskip("pyagrum")
    from bench.decide_families import optimum

    return lambda path: optimum(gum.loadID(str(path)))


@pytest.mark.parametrize(("name", "value"), [("oil", 22.5), ("used_car", 31), ("pig4", 729.225)])
def test_known_optima(solved, name, value):
    assert solved(EXAMPLES / f"{name}.bifxml")["expected_utility"] == approx(value)


def test_the_oil_wildcatter(solved):
    answer = solved(EXAMPLES / "oil.bifxml", "--why", "Result=closed")
    assert {entry["node"]: entry["expected_utility"] for entry in answer["information"]} == approx({"Oil": 55})
    assert sorted(cause["probability"] for cause in answer["why"][0]["causes"]) == approx([5 / 24, 9 / 24, 10 / 24])


def test_implied_arcs_are_added_and_then_drawn(solved, tmp_path):
    text = (EXAMPLES / "oil.bifxml").read_text()
    (tmp_path / "in").write_text(text.replace("<GIVEN>Test</GIVEN>\n\t<GIVEN>Result", "<GIVEN>Result"))
    first = solved(tmp_path / "in", "--bifxml", tmp_path / "out")
    second = solved(tmp_path / "out")
    assert "Added 1 implied arc " in first["notes"][0] and second["notes"] == []
    assert first["policy"] == second["policy"]


def test_a_diagram_can_learn(solved, tmp_path):
    (tmp_path / "reports").write_text("report(Test = yes, Result = closed, Drill = yes).")
    answer = solved(EXAMPLES / "oil.bifxml", "--hypothesis", "Oil", "--reports", tmp_path / "reports")
    assert answer["belief"]["Oil"] == approx({"dry": 5 / 24, "wet": 9 / 24, "soaking": 10 / 24})


def test_a_row_of_zeros_stands_only_for_what_cannot_occur(solved, sortal, tmp_path):
    assert solved(CASES / "zero_rows.bifxml")["expected_utility"] == approx(78.02)
    (tmp_path / "in").write_text((CASES / "zero_rows.bifxml").read_text().replace("1 0 0.4", "0.99 0.01 0.4"))
    assert "in:11: row 2 of the table of Alarm sums to 0, but Pump = sound, Noise = loud can occur" in (
        sortal("decide", tmp_path / "in", status=2).stderr
    )


def test_graphviz_keeps_names_as_text(sortal, tmp_path):
    (tmp_path / "in").write_text((EXAMPLES / "oil.bifxml").read_text().replace(">Oil<", '>a"b\\<'))
    drawing = sortal("decide", tmp_path / "in", "--graphviz", "-").stdout
    assert drawing.startswith("digraph") and 'label="a\\"b\\\\"' in drawing
    assert (drawing.count("shape=box"), drawing.count("shape=diamond"), drawing.count("dashed")) == (2, 2, 2)


def test_random_diagrams_agree_with_pyagrum_both_ways(solved, peer, tmp_path):
    import pyagrum as gum

    from bench.decide_random import brute_force, generate

    disputed = 0
    rng = random.Random(1)
    paths = [tmp_path / f"{number}.bifxml" for number in range(300)]
    for path in paths:
        generate(rng).saveBIFXML(str(path))
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda path: solved(path, "--bifxml", f"{path}.out.bifxml", "--max-situations", 0), paths)
        for path, answer in zip(paths, answers, strict=True):
            ours, theirs = answer["expected_utility"], [peer(path), peer(f"{path}.out.bifxml")]
            if theirs != approx([ours] * 2, abs=1e-6):
                # pyAgrum 2.3.2 now and then misses the optimum, so a rollback of every world settles it.
                exact = [brute_force(gum.loadID(name)) for name in (str(path), f"{path}.out.bifxml")]
                assert exact == approx([ours] * 2, abs=1e-6) and max(theirs) < ours + 1e-6, path
                disputed += 1
    assert disputed <= 6


@pytest.mark.parametrize(("theory", "example"), [("robot", "robot"), ("robot", "robot_glass"), ("network", "network")])
def test_pyagrum_solves_the_diagram_of_a_theory(solved, peer, tmp_path, theory, example):
    path = tmp_path / "out.bifxml"
    answer = solved(EXAMPLES / f"{theory}.theory", "--example", EXAMPLES / f"{example}.example", "--bifxml", path)
    assert [peer(path), solved(path)["expected_utility"]] == approx([answer["expected_utility"]] * 2, abs=1e-6)
