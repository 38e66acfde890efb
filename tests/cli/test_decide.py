"""The robot, its rival account and the network: from a theory and an example to policies, learning and reasons."""

import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "decide"
ROBOT = (EXAMPLES / "robot.theory", "--example", EXAMPLES / "robot.example")
NETWORK = (EXAMPLES / "network.theory", "--example", EXAMPLES / "network.example")
READINGS = ("0.2", "0.3", "0.4", "0.5")


@pytest.fixture(scope="module")
def decide(sortal):
    return lambda *args: json.loads(sortal("decide", *args, "--json").stdout)


@pytest.fixture(scope="module")
def replies(sortal):
    def run(lines, *args):
        done = sortal("decide", *args, "--reports", "-", "--json", input="\n".join(lines))
        return [json.loads(line) for line in done.stdout.splitlines()[1:]]

    return run


@pytest.fixture(scope="module")
def robot(decide):
    return decide(*ROBOT, "--tree")


@pytest.fixture(scope="module")
def likelihoods(replies):
    """(reading, outcome) -> [if fragile, if sturdy], for every way that the short path can go."""
    keys = [(reading, outcome) for reading in (*READINGS, "none") for outcome in ("resists", "breaks")]
    keys.remove(("0.2", "breaks"))
    found = replies([robot_report(*key) for key in keys], *ROBOT)
    return {key: np.array(list(r["likelihoods"]["strength"].values())) for key, r in zip(keys, found, strict=True)}


def robot_report(reading, outcome):
    measure = "no" if reading == "none" else "yes"
    return f"report(box(b), table(t), measure({measure}), reading(b, {reading}), path(short), outcome(t, {outcome}))."


def situations(answer, decision):
    (policy,) = [policy for policy in answer["policy"] if policy["decision"] == decision]
    return {tuple(situation["given"].values()): situation for situation in policy["situations"]}


def worths(answer, kind):
    return {entry["node"]: entry["worth"] for entry in answer[kind]}


def names(answer):
    return {node["name"] for node in answer["nodes"]}


def ratio(pair):
    return pair[0] / pair[1]


def edited(tmp_path, name, old, new):
    text = (EXAMPLES / name).read_text()
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new))
    return tmp_path / name


def test_the_example_selects_the_account_by_weight(robot):
    (example,) = robot["explanation"]["examples"]
    assert (example["facts_used"], example["probability"]) == (5, approx(0.16))
    assert example["unused_facts"] == ["colour(box0, red)"]
    assert example["rule"].startswith("outcome(T, resists) :- path(short), table(T), box(B), volume(B, 10)")
    assert sorted(robot["explanation"]["preconditions"]) == ["box(B)", "table(T)"]
    assert " ".join(sorted(names(robot))) == (
        "density(B) error(B) load(T) measure outcome(T) path reading(B) strength volume(B) weight(B) weight(T)"
    )
    nodes = {node["name"]: node for node in robot["nodes"]}
    assert nodes["reading(B)"]["values"] == [*READINGS, "none"]
    assert nodes["load(T)"]["values"] == ["lighter", "equal"]
    assert [nodes[name]["operational"] for name in ("path", "reading(B)", "strength")] == [
        "a decision",
        "observable",
        "an ancestor of outcome(T)",
    ]


def test_the_papers_example_is_not_a_best_decision(robot):
    (warning,) = robot["warnings"]
    assert "path = short" in warning and "worth -12, and long is worth 10" in warning


def test_values_of_the_densimeter_and_of_knowing(robot, decide):
    blind = decide(*ROBOT, "--without", "reading")
    assert (blind["expected_utility"], robot["expected_utility"]) == approx((44, 143 / 3))
    assert worths(robot, "instruments") == approx({"reading(B)": 11 / 3})
    assert worths(blind, "information")["density(B)"] == approx(11)
    assert worths(robot, "information")["density(B)"] == approx(22 / 3)
    assert [e["expected_utility"] for e in robot["information"] if e["node"] == "density(B)"] == [approx(55)]
    assert (worths(robot, "information")["strength"], worths(blind, "information")["strength"]) == approx((1 / 3, 0))
    known = [decide(*ROBOT, "--belief", f"strength={value}")["expected_utility"] for value in ("sturdy", "fragile")]
    assert (*known, robot["totals"]["told"] / 200) == approx((60, 45, 48))


@pytest.mark.parametrize(("cost", "optimum", "choice"), [(3, 134 / 3, "yes"), (4, 44, "no")])
def test_a_cost_of_measuring(decide, tmp_path, cost, optimum, choice):
    answer = decide(edited(tmp_path, "robot.theory", "measure(yes), 0)", f"measure(yes), -{cost})"), *ROBOT[1:])
    assert (answer["expected_utility"], situations(answer, "measure")[()]["choice"]) == (approx(optimum), choice)


def test_the_robots_policy(robot):
    paths = [situations(robot, "path")["yes", reading] for reading in READINGS]
    assert [path["values"]["short"] for path in paths] == approx([100, 44, 44, -12])
    assert [path["probability"] for path in paths] == approx([1 / 6, 1 / 3, 1 / 3, 1 / 6])
    assert [path["choice"] for path in paths] == ["short", "short", "short", "long"]
    assert len(situations(robot, "path")) == 5 and situations(robot, "path")["no", "none"]["probability"] == 0


def test_the_papers_listing_would_make_the_densimeter_worthless(decide, tmp_path):
    theory = edited(tmp_path, "robot.theory", "0.8::strength(fragile); 0.2", "0.2::strength(fragile); 0.8")
    answer = decide(theory, *ROBOT[1:])  # Swapping the two tables is swapping their names.
    assert (answer["expected_utility"], worths(answer, "instruments")["reading(B)"]) == approx((56, 0))


def test_the_decision_tree(robot):
    tree = robot["tree"]
    assert (tree["leaves"], tree["leaves_under_policy"]) == (29, 15)
    assert tree["root"]["expected_utility"] == approx(143 / 3)
    shorts = [reading["branches"][0] for measure in tree["root"]["branches"] for reading in measure["branches"]]

    def densities(branch):
        return len(branch["branches"]) if branch["node"] == "density(B)" else densities(branch["branches"][0])

    # The paper draws the long path, and both strengths and outcomes for each density.
    assert sum(1 + 2 * 4 for _ in shorts) == 45
    assert sum(1 + 4 * densities(short) + (2 - densities(short)) for short in shorts) == 39


def test_likelihood_ratios(likelihoods):
    resists = [ratio(likelihoods[reading, "resists"]) for reading in (*READINGS, "none")]
    assert resists == approx([1, 7 / 8, 7 / 8, 2 / 3, 7 / 8])
    assert [ratio(pair) for (_, outcome), pair in likelihoods.items() if outcome == "breaks"] == approx([3 / 2] * 4)
    pooled = ratio(sum(likelihoods[reading, "resists"] for reading in READINGS[:3]))
    assert (pooled, 4 * pooled, 4 * pooled / (1 + 4 * pooled)) == approx((19 / 21, 76 / 21, 76 / 97))


@pytest.mark.parametrize(("outcome", "odds"), [("resists", 7 / 2), ("breaks", 6)])
def test_belief_after_one_report(replies, outcome, odds):
    (reply,) = replies([robot_report("0.4", outcome)], *ROBOT)
    assert reply["belief"]["strength"]["fragile"] == approx(odds / (1 + odds))


def test_a_file_of_reports(decide):
    answer = decide(*ROBOT, "--reports", EXAMPLES / "robot.reports", "--why", "strength")
    expected = [7 / 9, 7 / 9, 7 / 9, 21 / 25, 147 / 179, 49 / 65]
    assert [reply["belief"]["strength"]["fragile"] for reply in answer["replies"]] == approx(expected)
    assert (answer["belief"]["strength"]["fragile"], answer["stages_left"]) == (approx(49 / 65), 194)
    assert [report["ratio"] for report in answer["why"][0]["reports"]] == approx([7 / 8, 1, 1, 3 / 2, 7 / 8, 2 / 3])


def test_where_the_policy_changes(robot, decide):
    assert [threshold["belief"] for threshold in robot["thresholds"]] == approx([1 / 4], abs=1e-9)
    tie = situations(decide(*ROBOT, "--belief", "strength=fragile:0.25"), "measure")[()]
    assert tie["choice"] == "no" and tie["values"]["no"] == approx(tie["values"]["yes"])
    assert [t["belief"] for t in decide(*ROBOT, "--look-ahead")["thresholds"]] == approx([0.347], abs=5e-4)


def pooled_steps(likelihoods):
    """The likelihoods of resisting and of breaking, given that the box is stacked."""
    steps = [sum(likelihoods.get((r, outcome), 0) for r in READINGS[:3]) for outcome in ("resists", "breaks")]
    return [step / sum(steps) for step in steps]


def walk(steps, world, length):
    """For each trial, the probability that the odds of fragile have not yet fallen from 4 to 1/3.

    `steps` holds the likelihoods of the result that lowers the odds and of the one that raises them.
    """
    down, up = steps
    ups = np.arange(length + 1)
    mass = (ups == 0).astype(float)
    alive = []
    for trial in range(1, length + 1):
        alive.append(mass.sum())
        mass = mass * down[world] + np.roll(mass, 1) * up[world]
        mass *= math.log(12) + (trial - ups) * math.log(ratio(down)) + ups * math.log(ratio(up)) > 1e-9
    return np.array(alive)


def test_drift_and_the_stages_to_the_change(likelihoods, decide):
    pooled = pooled_steps(likelihoods)
    stacked = [pair for (reading, _), pair in likelihoods.items() if reading in READINGS[:3]]

    def mean_ratio(steps, world):
        return math.exp(sum(step[world] * math.log(ratio(step)) for step in steps))

    assert [mean_ratio(pooled, 1), mean_ratio(pooled, 0)] == approx([0.98099, 1.02148], abs=5e-6)
    assert [mean_ratio(stacked, 1), mean_ratio(stacked, 0)] == approx([0.98299, 1.01896], abs=5e-6)
    assert math.log(1 / 12) / math.log(mean_ratio(pooled, 1)) == approx(129.45, abs=5e-3)
    boxes = walk(pooled, 1, 3000).sum()
    assert (boxes, boxes / sum(stacked)[1]) == approx((132.16, 158.59), abs=5e-3)

    steps = [likelihoods["0.3", outcome] + likelihoods["0.4", outcome] for outcome in ("resists", "breaks")]
    informative = sum(steps)[1]
    alive = walk([step / informative for step in steps], 1, 3000)
    assert alive.sum() / informative == approx(148.28, abs=5e-3)
    assert next(n for n in range(200) if by_stage(alive, informative, n) <= 0.5) == 110
    played = decide(*ROBOT, "--simulate", 1000, "--truth", "strength=sturdy", "--stages", 1500)["simulation"]
    assert played["mean_stages_to_change"] == approx(148.28, abs=15)
    assert played["median_stages_to_change"] == approx(110, abs=15)


def by_stage(alive, share, stages):
    """From a figure for each number of trials to one for a number of stages, of which this share hold a trial."""
    return sum(math.comb(stages, k) * share**k * (1 - share) ** (stages - k) * alive[k] for k in range(stages + 1))


@pytest.mark.parametrize(
    ("stages", "never", "paper", "alone", "ahead", "told"),
    [
        (10, 476.666667, 476.666667, 476.666667, 476.666667, 480),
        (200, 9533.333333, 9534.607501, 9548.169375, 9549.096822, 9600),
        (1000, 47666.666667, 47680.802814, 47921.313733, 47925.272738, 48000),
    ],
)
def test_expected_totals(decide, likelihoods, stages, never, paper, alone, ahead, told):
    answer = decide(*ROBOT, "--look-ahead", "--stages", stages)
    expected = {"never_learning": never, "stage_by_stage": alone, "look_ahead": ahead, "told": told}
    assert answer["totals"] == approx(expected, abs=1e-6)
    assert answer["expected_total"] == answer["totals"]["look_ahead"]

    # The paper's scheme: the pooled ratio, and short and unmeasured for good after the change.
    total = 0
    for world, (value, prior) in enumerate([("fragile", 0.8), ("sturdy", 0.2)]):
        told_so = decide(*ROBOT, "--stages", 1, "--belief", f"strength={value}")
        paths = [situations(told_so, "path")["yes", reading]["values"] for reading in READINGS]
        before = (paths[0]["short"] + 2 * paths[1]["short"] + 2 * paths[2]["short"] + paths[3]["long"]) / 6
        after = situations(told_so, "measure")[()]["values"]["no"]
        alive = walk(pooled_steps(likelihoods), world, stages)
        trials = np.zeros(stages)
        trials[0] = 1
        for _ in range(stages):
            total += prior * (after + (before - after) * (trials @ alive))
            trials = trials / 6 + np.roll(trials, 1) * 5 / 6
    assert total == approx(paper, abs=1e-6)


@pytest.mark.parametrize(("extra", "total"), [((), -502.6), (("--look-ahead",), -474.685407)])
def test_a_simulation_earns_the_expected_total(decide, extra, total):
    played = [decide(*NETWORK, *extra, "--simulate", 20000, "--threads", n)["simulation"] for n in (1, 2)]
    assert played[0] == played[1]
    assert played[0]["standard_error"] < 1 and played[0]["mean_total"] == approx(total, abs=3)


def test_another_example_selects_the_rival_account(decide):
    answer = decide(ROBOT[0], "--example", EXAMPLES / "robot_glass.example", "--why", "density")
    assert names(answer) == {"path", "top(T)", "material(B)", "outcome(T)"}
    assert (answer["expected_utility"], answer["instruments"], answer["warnings"]) == (approx(71), [], [])
    assert "proof of" in answer["why"][0]["text"] and "lost" in answer["why"][0]["text"]


def test_the_network(decide):
    answer = decide(*NETWORK)
    assert names(answer) == {"probe", "repair", "fault(L)", "firmware", "crc(L)", "loopback(L)", "service(L)"}
    assert (answer["expected_utility"], answer["expected_total"]) == approx((-50.26, -502.6))
    followed = {given: s["choice"] for given, s in situations(answer, "repair").items() if s["probability"] > 0}
    assert followed == {
        ("high", "no", "none"): "dispatch",
        ("low", "yes", "fails"): "dispatch",
        ("low", "yes", "passes"): "wait",
    }
    assert worths(answer, "instruments")["loopback(L)"] == approx(4.64)
    assert [worths(answer, "information")[node] for node in ("firmware", "fault(L)")] == approx([6.68, 8.26])
    learnt = decide(*NETWORK, "--reports", EXAMPLES / "network.reports")["replies"]
    assert [reply["belief"]["firmware"]["obeys"] for reply in learnt] == approx([29 / 34, 29 / 34, 377 / 802])


def test_looking_ahead_makes_the_network_experiment(decide):
    answer = decide(*NETWORK, "--look-ahead")
    assert answer["expected_total"] == approx(-474.685407, abs=1e-6)
    assert situations(answer, "repair")["low", "yes", "fails"]["choice"] == "reset"
    assert decide(*NETWORK, "--look-ahead", "--stages", 5)["expected_total"] == approx(-246.334564, abs=1e-6)


def test_why_questions(decide):
    measure, top, colour = decide(*ROBOT, "--why", "measure", "--why", "top", "--why", "colour")["why"]
    assert "47.667 against 44" in measure["text"]
    assert "reading(B) = 0.5 (probability 0.167) turns path from short to long" in measure["text"]
    assert "2 of the example's facts, with probability 0.855" in top["text"]
    assert "not a precondition" in colour["text"]
    path, event = decide(*ROBOT, "--given", "reading=0.4", "--why", "path", "--why", "outcome(table0)=resists")["why"]
    assert [(s["values"], s["margin"]) for s in path["situations"]] == [(approx({"short": 44, "long": 10}), approx(34))]
    assert [cause["probability"] for cause in event["causes"]] == approx([25 / 36, 2 / 9, 1 / 12])
    assert all(word in c["clause"] for c, word in zip(event["causes"], ("lighter", "fragile", "sturdy"), strict=True))
    assert any("density(B) = 0.3: prior 0.5" in line for line in event["causes"][0]["trace"])
    assert "no proof" in decide(*NETWORK, "--why", "ups_alarm")["why"][0]["text"]


def test_the_text_has_the_same_figures(sortal):
    text = sortal("decide", *ROBOT, "--tree", "--reports", EXAMPLES / "robot.reports", "--simulate", 2).stdout
    for part in ("General rule", "fragile 0.753846", "reading(B) = 0.5: long", "= 0.25", "29 leaves", "2 runs"):
        assert part in text


def test_another_program_can_drive_the_loop(program):
    command = [program, "decide", *ROBOT, "--reports", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        assert json.loads(process.stdout.readline())["expected_utility"] == approx(143 / 3)
        assert ask("situation(box(b), table(t)).")["choice"] == "yes"
        assert ask("situation(box(b), table(t),\n  measure(yes), reading(b, 0.5)).")["choice"] == "long"
        assert "margin of 22" in ask("why(path).")["text"]
        changes = [ask(robot_report("0.5", "resists"))["policy_changed"] for _ in range(8)]
        assert changes == [False] * 6 + [True, False]  # 4 * (2/3)^7 < 1/3
        assert ask("situation(box(b), table(t)).")["choice"] == "no"
        process.stdin.close()
    assert process.returncode == 0


def write(tmp_path, **texts):
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in texts]


def test_several_examples_unite_their_nodes(decide, sortal, tmp_path):
    theory, dry, wet = write(
        tmp_path,
        theory="""?::go(yes); ?::go(no).  observable(trip/2, end).
            utility(trip(_, fine), 10).  utility(trip(_, bad), -10).
            0.7::sky(clear); 0.3::sky(rain).  0.5::tyres(C, new); 0.5::tyres(C, worn) :- car(C).
            trip(C, none) :- car(C), go(no).  trip(C, fine) :- car(C), go(yes), sky(clear).
            trip(C, fine) :- go(yes), sky(rain), tyres(C, new).  trip(C, bad) :- go(yes), sky(rain), tyres(C, worn).""",
        dry="car(red). go(yes). sky(clear). trip(red, fine).",
        wet="car(blue). go(yes). sky(rain). trip(blue, fine).",
    )
    assert "add an example" in sortal("decide", theory, "--example", dry, status=2).stderr
    answer = decide(theory, "--example", dry, "--example", wet)
    assert (names(answer), answer["expected_utility"]) == ({"go", "sky", "tyres(C)", "trip(C)"}, approx(7))


def test_a_report_is_judged_by_its_own_plain_facts(replies, tmp_path):
    theory, example = write(
        tmp_path,
        theory="""hypothesis(batch/1).  0.5::batch(good); 0.5::batch(bad).  observable(part/2, end).
            utility(part(_, works), 1).  part(X, works) :- age(X, _), batch(good).
            P::part(X, fails); 1 - P::part(X, works) :- age(X, A), batch(bad), P is A / 10.""",
        example="age(p0, 5). part(p0, works).",
    )
    found = replies([f"report(age(p, {age}), part(p, works))." for age in (5, 9, 5)], theory, "--example", example)
    assert [reply["likelihoods"]["batch"]["bad"] for reply in found] == approx([0.5, 0.1, 0.5])


def test_two_hypotheses_are_learnt_together(replies, tmp_path):
    theory, example = write(
        tmp_path,
        theory="""hypothesis(a/1).  hypothesis(b/1).  0.5::a(0); 0.5::a(1).  0.5::b(0); 0.5::b(1).
            sum(S) :- a(A), b(B), S is A + B.  observable(sum/1, end).  utility(sum(S), S).""",
        example="sum(1).",
    )
    first, second = replies(["report(sum(1)).", "report(a(0))."], theory, "--example", example)
    assert (first["belief"]["b"]["1"], second["belief"]["b"]["1"]) == approx((0.5, 1))


def test_computed_names_stay_numbers(decide, tmp_path):
    theory, example = write(
        tmp_path,
        theory="""0.5::up(0, yes); 0.5::up(0, no).  utility(up(3, yes), 8).
            0.5::up(N, yes); 0.5::up(N, no) :- N > 0, M is N - 1, up(M, yes).
            up(N, no) :- N > 0, M is N - 1, up(M, no).
            observable(lamp/1, end).  lamp(V) :- up(3, V).""",
        example="up(3, yes).",
    )
    answer = decide(theory, "--example", example)
    assert (names(answer), answer["expected_utility"]) == ({"up(0)", "up(1)", "up(2)", "up(3)", "lamp"}, approx(0.5))
