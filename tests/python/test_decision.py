import io
import json

import numpy as np
import pandas as pd
import pytest

from conftest import ROOT
from sortal import Clusterer, Decision, InputError, UsageError, table_of_facts

from .conftest import PENGUINS

EXAMPLES = ROOT / "examples" / "decide"
ROBOT = (EXAMPLES / "robot.theory", EXAMPLES / "robot.example")


def test_a_summary_is_that_of_the_command_line(sortal):
    options = ["--look-ahead", "--stages", 5, "--belief", "strength=fragile:0.25", "--simulate", 20, "--why", "measure"]
    theirs = json.loads(sortal("decide", ROBOT[0], "--example", ROBOT[1], "--json", *options).stdout)
    beliefs = {"strength": ("fragile", 0.25)}
    ours = Decision(*ROBOT, look_ahead=True, stages=5, beliefs=beliefs, simulate=20, why="measure").summary()
    assert ours | {"seconds": 0} == theirs | {"seconds": 0}


def test_reports_move_the_belief_and_a_refused_one_does_not():
    robot = Decision(*ROBOT)
    known = ["box(b)", "table(t)", "measure(yes)", "reading(b, 0.4)"]
    assert robot.situation(*known)["decision"].startswith("path")
    assert "short" in robot.why("path")
    [belief] = robot.report(*known, "path(short)", "outcome(t, resists)")["belief"].values()
    assert belief["fragile"] == pytest.approx(7 / 9)
    with pytest.raises(InputError):
        robot.report(*known, "path(sideways)")
    assert list(robot.summary()["belief"].values()) == [belief]
    with pytest.raises(UsageError, match="`without`"):
        Decision(*ROBOT, without="nothing")


def test_a_diagram_that_is_written_solves_to_the_same_value(tmp_path):
    oil = Decision(EXAMPLES / "oil.bifxml")
    (tmp_path / "copy.bifxml").write_text(oil.to_bifxml())
    assert Decision(tmp_path / "copy.bifxml").summary()["expected_utility"] == pytest.approx(22.5)
    assert "digraph" in oil.to_graphviz() and "22.5" in str(oil)


def test_a_whole_theory_has_the_sensitivities_and_the_page_of_the_command_line(sortal):
    theory = EXAMPLES / "wildcat.theory"
    wildcat = Decision(theory, sensitivity=True)
    theirs = json.loads(sortal("decide", theory, "--sensitivity", "--json").stdout)
    assert wildcat.summary() | {"seconds": 0} == theirs | {"seconds": 0}
    assert theirs["sensitivity"] and wildcat.to_html() == sortal("decide", theory, "--html", "-").stdout


def test_facts_give_the_classes_of_their_file(sortal, fit, tmp_path):
    sortal("facts", EXAMPLES / "rooms.facts", "--rows", "room", "-o", tmp_path / "rooms.csv")
    labels = Clusterer().fit_predict(table_of_facts(EXAMPLES / "rooms.facts", "room"))
    assert np.array_equal(labels + 1, fit(tmp_path / "rooms.csv").labels["class"])


def test_plans_for_rows_are_those_of_the_command_line(model, penguins, sortal, tmp_path):
    model.save(tmp_path / "model.json")
    (tmp_path / "utilities.csv").write_text("action,1,other\ntag,10,-5\nleave,0,0\n")
    (tmp_path / "costs.csv").write_text("column,cost\nsex,0.1\nbody_mass_g,0.2\n")
    files = tmp_path / "utilities.csv", tmp_path / "costs.csv"
    done = sortal(
        "decide", tmp_path / "model.json", PENGUINS, "--utilities", files[0], "--costs", files[1], "--depth", 2
    )
    theirs = (
        pd.read_csv(io.StringIO(done.stdout)).drop(columns="row").assign(**{"class": lambda rows: rows["class"] - 1})
    )
    utilities = pd.DataFrame({0: [10, 0], "other": [-5, 0]}, index=["tag", "leave"])
    ours = model.decide(penguins, utilities, {"sex": 0.1, "body_mass_g": 0.2}, depth=2)
    pd.testing.assert_frame_equal(ours.astype(theirs.dtypes), theirs, atol=1e-4)
    assert ours["measure"].notna().any()
    pd.testing.assert_frame_equal(model.decide(PENGUINS, *files, depth=2), ours)
