"""What belongs in the diagram of a theory, with an example or without, and what a later case must say."""

import json
from pathlib import Path

import pytest
from pytest import approx

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "decide"
CASES = Path(__file__).parent / "decide_cases"
SIDE_EFFECT = (CASES / "side_effect.theory", "--example", CASES / "side_effect.example")
AGE = (CASES / "age.theory", "--example", CASES / "age.example")
# Treating is worth 80 - 10 and waiting 40, until a test adds to the theory.
CURE = """?::treat(yes); ?::treat(no).  observable(health/2, end).
    utility(health(_, well), 100).  utility(treat(yes), -10).
    0.8::health(P, well); 0.2::health(P, ill) :- patient(P), treat(yes).
    0.4::health(P, well); 0.6::health(P, ill) :- patient(P), treat(no).
"""
CURED = "patient(ann). treat(yes). health(ann, well). "
RASH = "0.5::rash(P, yes); 0.5::rash(P, no) :- patient(P), treat(yes).  rash(P, no) :- patient(P), treat(no). "


@pytest.fixture
def files(tmp_path):
    def write(theory, example=None):
        (tmp_path / "theory").write_text(theory)
        (tmp_path / "example").write_text(example or "")
        return (tmp_path / "theory", *(("--example", tmp_path / "example") if example else ()))

    return write


@pytest.fixture(scope="module")
def decide(sortal):
    return lambda *args: json.loads(sortal("decide", *args, "--json").stdout)


@pytest.fixture(scope="module")
def advice(sortal):
    """The option values for a situation, or the message that refuses it."""

    def ask(problem, facts, status=0):
        done = sortal("decide", *problem, "--reports", "-", "--json", input=f"situation({facts}).", status=status)
        return done.stderr if status else json.loads(done.stdout.splitlines()[-1])["values"]

    return ask


def names(answer):
    return {node["name"] for node in answer["nodes"]}


def first_values(answer):
    return answer["policy"][0]["situations"][0]["values"]


def test_a_side_effect_that_the_proof_misses_still_counts(decide, advice):
    assert decide(*SIDE_EFFECT)["explanation"]["added"] == ["rash(P)"]
    sick = 0.275 * 0.9 / (0.275 * 0.9 + 0.725 * 0.2)
    old = 100 * (0.63 * sick + 0.98 * (1 - sick)) - 2 - 10 - 0.3 * 200
    assert advice(SIDE_EFFECT, "patient(bob), test(yes), result(bob, pos)")["old"] == approx(old)
    assert old == approx(3.93, abs=0.005)


@pytest.mark.parametrize(
    ("more", "treating"),
    [
        (RASH + "utility(rash(_, yes), -80).", 30),  # Never seen.
        (RASH + "bill(P, 60) :- rash(P, yes).  bill(P, 0) :- rash(P, no).  utility(bill(_, X), -X).", 40),
        ("sick(_, yes) :- treat(yes).  sick(_, no) :- treat(no).  utility(sick(_, yes), -7).", 63),
        ("work(P, 5) :- health(P, well).  work(P, 0) :- health(P, ill).  utility(work(_, X), X).", 74),
        (
            "week(1). week(2). week(3). fee(W, 2) :- week(W), treat(yes).  fee(W, 0) :- week(W), treat(no)."
            "utility(fee(_, X), -X).",
            64,
        ),
        (
            "dose(0, 1) :- treat(yes).  dose(0, 0) :- treat(no)."
            "dose(N, X) :- N > 0, M is N - 1, dose(M, Y), X is 2 * Y."
            "last(3).  utility(dose(N, X), -X) :- last(N).",
            62,
        ),
        # Another decision, which the example never took, halves the harm.
        (
            RASH + "?::cream(no); ?::cream(yes).  utility(cream(yes), -5).  utility(itch(_, X), -X)."
            "itch(P, 40) :- rash(P, yes), cream(no).  itch(P, 20) :- rash(P, yes), cream(yes)."
            "itch(P, 0) :- rash(P, no).",
            55,
        ),
        ("?::room(small); ?::room(large).  utility(room(small), -3).  utility(room(large), -4).", 67),
    ],
)
def test_every_utility_that_a_decision_can_influence_is_in_the_diagram(decide, files, more, treating):
    answer = decide(*files(CURE + more, CURED))
    assert first_values(answer)["yes"] == approx(treating)
    assert first_values(decide(*files(CURE + more))) == approx(first_values(answer))


def test_an_added_node_brings_its_instrument(decide, files):
    allergy = """0.5::allergic(P, yes); 0.5::allergic(P, no) :- patient(P).  utility(shock(_, yes), -500).
        shock(P, A) :- treat(yes), allergic(P, A).  shock(P, no) :- treat(no), patient(P).
        observable(patch/2, treat).  patch(P, A) :- allergic(P, A)."""
    assert decide(*files(CURE + allergy, CURED))["expected_utility"] == approx((70 + 40) / 2)


def test_a_utility_beyond_influence_is_left_out_aloud(decide, files):
    theory = CURE + "0.5::sky(sun); 0.5::sky(rain).  utility(sky(sun), 8)."
    answer = decide(*files(theory, CURED))
    assert answer["expected_utility"] == approx(70) and "utility of sky" in answer["notes"][0]
    assert decide(*files(theory))["expected_utility"] == approx(74)


def test_an_added_node_does_not_revive_a_rival_account(decide, files):
    theory = (EXAMPLES / "robot.theory").read_text() + (
        "dent(T, no) :- table(T), path(long).  dent(T, no) :- path(short), top(T, flat)."
        "dent(T, yes) :- path(short), top(T, curved).  utility(dent(_, yes), -10)."
    )
    answer = decide(*files(theory, (EXAMPLES / "robot.example").read_text()))
    assert answer["expected_utility"] == approx(143 / 3 - 5 / 6) and "material(B)" not in names(answer)


def test_a_side_effect_of_this_case_alone_counts(advice, files):
    harm = """dynamic(pregnant/1).  utility(harm(_, yes), -900).
        0.1::harm(P, yes); 0.9::harm(P, no) :- pregnant(P), treat(yes).  harm(P, no) :- pregnant(P), treat(no)."""
    for example in (CURED, CURED + "pregnant(ann)."):
        problem = files(CURE + harm, example)
        assert advice(problem, "patient(eve), pregnant(eve)")["yes"] == approx(-20)
        assert advice(problem, "patient(bob)")["yes"] == approx(70)


def test_a_fact_that_the_numbers_depend_on_is_a_precondition(decide, advice):
    explanation = decide(*AGE)["explanation"]
    assert explanation["preconditions"] == ["patient(P)", "age(P, Age)"]
    assert (explanation["examples"][0]["unused_facts"], explanation["figures_for"]) == ([], ["age(ann, 70)"])
    assert advice(AGE, "patient(bob), age(bob, 70)") == approx({"yes": 92, "no": 76})
    assert advice(AGE, "patient(bob), age(bob, 30)") == approx({"yes": 92, "no": 95.5})
    assert "the precondition age(P, Age) is not met" in advice(AGE, "patient(bob)", status=2)
    assert "age(P, Age)" in advice(AGE, "patient(bob), age(eve, 30)", status=2)


def test_a_value_is_not_taken_for_the_object_that_it_equals(advice, files):
    problem = files(AGE[0].read_text(), AGE[2].read_text().replace("ann", "70"))
    assert advice(problem, "patient(8), age(8, 30)") == approx({"yes": 92, "no": 95.5})


@pytest.mark.parametrize(
    ("more", "facts", "other", "treating"),
    [
        ("utility(health(P, ill), -W) :- weight(P, W).", "weight(ann, 50).", "weight(bob, 100)", 50),
        ("utility(health(P, ill), -50) :- sex(P, male).", "sex(ann, female).", "sex(bob, male)", 60),
        ("utility(treat(yes), -5) :- season(winter).", "season(summer).", "season(winter)", 65),
        (
            "old(P) :- age(P, A), A > 60.  utility(health(P, ill), -50) :- old(P).",
            "age(ann, 20).",
            "age(bob, 80)",
            60,
        ),
        (
            "utility(health(P, ill), -R) :- lives(P, Town), rate(Town, R).",
            "lives(ann, lyon). rate(lyon, 5).",
            "lives(bob, york), rate(york, 25)",
            65,
        ),
        (
            "gout(P, yes) :- sex(P, male), treat(yes).  gout(P, no) :- sex(P, male), treat(no)."
            "utility(gout(_, yes), -9).",
            "sex(ann, female).",
            "sex(bob, male)",
            61,
        ),
    ],
)
def test_so_is_a_fact_that_only_a_utility_reads(advice, files, more, facts, other, treating):
    problem = files(CURE + more, CURED + facts + " hair(ann, red).")
    assert advice(problem, f"patient(bob), {other}")["yes"] == approx(treating)
    assert f"the precondition {facts.split('(')[0]}(" in advice(problem, "patient(bob)", status=2)


def test_a_whole_theory_needs_no_example(decide, advice):
    wildcat = (EXAMPLES / "wildcat.theory", "--example", CASES / "wildcat.example")
    for problem in (SIDE_EFFECT, wildcat):
        whole, selected = decide(problem[0]), decide(*problem)
        assert names(whole) == names(selected) and first_values(whole) == approx(first_values(selected))
        assert whole["explanation"]["preconditions"] == selected["explanation"]["preconditions"]
    facts = "site(s9), seismic(yes), echo(s9, open)"
    assert advice(wildcat[:1], facts) == approx(advice(wildcat, facts))


def test_a_whole_theory_takes_plain_facts_from_itself_or_a_file(decide, advice, files):
    theory = (CASES / "age.theory").read_text()
    assert first_values(decide(*files(theory + "patient(bob). age(bob, 30)."))) == approx({"yes": 92, "no": 95.5})
    problem = files(theory, "patient(bob). age(bob, 30).")
    assert first_values(decide(*problem)) == approx({"yes": 92, "no": 95.5})
    assert advice(problem, "patient(eve), age(eve, 61)") == approx({"yes": 92, "no": 76})


@pytest.mark.parametrize(
    ("theory", "words"),
    [
        ((EXAMPLES / "robot.theory").read_text(), "theory:21: two clauses apply to outcome(T)"),
        ((CASES / "age.theory").read_text(), "theory:4: nothing gives age/2"),
        (CURE + "utility(health(P, ill), -5) :- frail(P).", "theory:5: nothing gives frail/1"),
        (CURE + "cough(P, yes) :- patient(P), smoker(P), treat(_).", "theory:5: nothing gives smoker/1"),
        ("0.5::s(0, a); 0.5::s(0, b).  s(N, V) :- M is N + 1, s(M, V).  utility(s(1, a), 1).", "more than 20000 nodes"),
        ("a(X) :- b(X).  b(X) :- a(X), c(_).  1::c(1).  utility(a(_), 1).", "cycle"),
        ("colour(red).", "nothing to decide"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_whole_theory_is_refused_where_it_would_take_a_guess(sortal, files, theory, words):
    assert words in sortal("decide", *files(theory), status=2).stderr
