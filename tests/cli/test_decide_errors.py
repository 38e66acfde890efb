"""Every refusal names the file and the line, says what is wrong, and gives a remedy."""

import re
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "decide"
WIDE = " ".join(f"0.5::b{i}(0); 0.5::b{i}(1)." for i in range(24))
NEEDS_WIDE = ", ".join(f"b{i}(_)" for i in range(24))
GOOD_REPORT = "report(box(b), table(t), measure(yes), reading(b, 0.2), path(short), outcome(t, resists))."

# The file to change, the old text and the new, the place to blame, and words of the message.
CASES = [
    ("theory", "volume(B, 10) :- box(B).", "volume(B, 10) :- box(B)", "theory:16", "Write a comma or a full stop"),
    ("theory", "X < Y", "X <= Y", "theory:19", "=<"),
    ("theory", "X < Y", "\\+ X > Y", "theory:19", "no lists, cut or negation"),
    ("theory", "volume(B, V), density", "volum(B, V), density", "theory:18", "unknown predicate volum/2"),
    ("theory", "observable(reading/2", "observable(reading/3", "theory:4", "unknown predicate reading/3"),
    ("theory", "reading/2, path", "reading/2, road", "theory:4", "measure, path, end"),
    ("theory", "outcome(_, breaks)", "outcome(_, brakes)", "theory:5", "breaks, resists, untouched"),
    ("theory", "W is V * D", "W is V * Z", "theory:18", "Z is unbound"),
    ("theory", "W is V * D", "W is V * 1e18", "theory:18", "overflow"),
    ("theory", "W is V * D", "W is V / (D - D)", "theory:18", "division by zero"),
    ("theory", "0.8::strength(fragile); 0.2", "1.2::strength(fragile); -0.2", "theory:14", "from 0 to 1"),
    ("theory", "0.8::strength", "0.7::strength", "theory:14", "sum to 0.9"),
    ("theory", "0.2::strength(sturdy)", "0.2::height(sturdy)", "theory:14", "last argument"),
    ("example", "path(short).  outcome(table0, resists).", "", "example:1", "no goal"),
    ("example", "outcome(table0, resists)", "outcome(table0, melts)", "example:2", "goal is outcome(table0, melts)"),
    ("example", "path(short)", "path(long)", "theory:10", "goal is path(short), as the node already has"),
    ("example", "colour(box0", "colour(Box0", "example:1", "Box0 is a variable"),
    ("example", "colour(box0, red)", "density(box0, 0.3)", "example:1", "already 0.4"),
    ("theory", "outcome(T, untouched) :- path(long), table(T).", "", "theory:21", "a value when path(long)"),
    ("theory", "X < Y", "X =< Y", "theory:20", "line 19"),
    ("theory", "% The densimeter.", "volume(B, 5) :- weight(B, 7), box(B).", "theory:", "cycle"),
    ("theory", "observable(outcome/2, end)", "observable(outcome/2, path)", "theory:4", "depends on the decision path"),
    ("theory", "observable(outcome/2, end).", "", "theory:14", "strength is not operational"),
    ("theory", "hypothesis(strength/1)", "hypothesis(load/2)", "theory:19", "changes each stage"),
    ("theory", "% The densimeter.", "table(X) :- table(X).", "theory:25", "steps"),
    ("theory", "% The densimeter.", "p(" + "f(" * 50000, "theory:25", "nested more than 200"),
    ("theory", "stages(200)", "stages(0)", "theory:1", "from 1 to"),
    ("reports", "0.2", "0.7", "reports:2", "unknown value 0.7"),
    ("reports", "measure(yes), ", "", "reports:2", "decision measure is missing"),
    ("reports", "resists", "breaks", "reports:2", "probability zero"),
    ("reports", "box(b), ", "", "reports:2", "precondition box(B)"),
    ("reports", "reading(b", "reading(c", "reports:2", "reading(c, 0.2) is not about an object"),
    ("reports", "reading(", "readng(", "reports:2", "unknown predicate readng/2"),
    ("reports", "report(", "repot(", "reports:2", "not a report"),
]


def assert_refused(done, place, words):
    assert re.search(rf"/{place}\d*: ", done.stderr) and words in done.stderr, done.stderr
    assert re.search(r"\. [A-Z].*\.$", done.stderr.strip()), f"no remedy in: {done.stderr}"
    assert done.stdout == ""


@pytest.mark.parametrize(("file", "old", "new", "place", "words"), CASES, ids=[case[4] for case in CASES])
def test_a_fault_in_a_theory_an_example_or_a_report(sortal, tmp_path, file, old, new, place, words):
    texts = {name: (EXAMPLES / f"robot.{name}").read_text() for name in ("theory", "example")}
    texts["reports"] = f"% One stage.\n{GOOD_REPORT}\n"
    assert old in texts[file]
    for name, text in texts.items():
        (tmp_path / name).write_text(text.replace(old, new) if name == file else text)
    theory, example, reports = (tmp_path / name for name in texts)
    assert_refused(sortal("decide", theory, "--example", example, "--reports", reports, status=2), place, words)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("0.5 0.3 0.2", "0.5 0.3 0.3", 71, "sums to 1.1"),
        ("0.5 0.3 0.2", "0.5 0.5", 71, "has 2 numbers"),
        ("0.5 0.3 0.2", "0,5 0,3 0,2", 71, "'0,5' is not a finite number"),
        ("0.5 0.3 0.2", "1.5 -0.7 0.2", 71, "negative"),
        ("<FOR>Oil</FOR>", "<FOR>Gas</FOR>", 70, "unknown variable 'Gas'"),
        ("<FOR>Oil</FOR>", "<FOR>Oil</FOR><GIVEN>Result</GIVEN>", "", "cycle"),
        ("<GIVEN>Test</GIVEN>\n\t<GIVEN>Result</GIVEN>", "", 37, "no directed path"),
        ("</NETWORK>", "", 91, "bad XML"),
    ],
)
def test_a_fault_in_a_diagram(sortal, tmp_path, old, new, line, words):
    (tmp_path / "oil").write_text((EXAMPLES / "oil.bifxml").read_text().replace(old, new))
    assert_refused(sortal("decide", tmp_path / "oil", status=2), f"oil:{line}", words)


def test_a_node_with_too_many_parents(sortal, tmp_path):
    theory, example = ((EXAMPLES / f"robot.{name}").read_text() for name in ("theory", "example"))
    wide = f"{WIDE} volume(B, 10) :- box(B), {NEEDS_WIDE}."
    (tmp_path / "theory").write_text(theory.replace("1::volume(B, 10) :- box(B).", wide))
    # With the coins given there is one proof, so it is the table that passes its limit, and not the search.
    (tmp_path / "example").write_text(example + " ".join(f"b{i}(0)." for i in range(24)))
    done = sortal("decide", tmp_path / "theory", "--example", tmp_path / "example", status=2)
    assert_refused(done, "theory:16", "16777216 rows")


def test_limits_give_the_size(sortal):
    robot = (EXAMPLES / "robot.theory", "--example", EXAMPLES / "robot.example")
    assert_refused(sortal("decide", *robot, "--look-ahead", "--stages", 10**6, status=2), "robot.theory:", "beliefs")
    assert_refused(sortal("decide", *robot, "--max-steps", 50, status=2), "robot.(theory|example):", "50 steps")
    assert_refused(sortal("decide", EXAMPLES / "pig4.bifxml", "--max-cells", 10, status=2), "pig4.bifxml:", "cells")
    assert "Left out the total stage by stage" in sortal("decide", *robot, "--stages", 10**6).stdout


def test_an_input_is_never_overwritten(sortal, tmp_path):
    text = (EXAMPLES / "oil.bifxml").read_text()
    (tmp_path / "oil").write_text(text)
    assert "would be lost" in sortal("decide", tmp_path / "oil", "--graphviz", tmp_path / "oil", status=2).stderr
    assert (tmp_path / "oil").read_text() == text


def test_an_empty_file_is_blamed_itself_and_may_stand_for_no_reports(sortal, tmp_path):
    empty = tmp_path / "empty"
    empty.write_text("\n")
    theory, example = EXAMPLES / "robot.theory", EXAMPLES / "robot.example"
    for args in ([empty], [empty, "--example", example], [theory, "--example", empty]):
        assert f"{empty}: the file is empty" in sortal("decide", *args, status=2).stderr
    plain = sortal("decide", theory, "--example", example).stdout
    assert sortal("decide", theory, "--example", example, "--reports", empty).stdout == plain
