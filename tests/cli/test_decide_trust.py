"""The reasons for advice, how far it can be trusted, and the page that shows both."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from pytest import approx

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "decide"
CASES = Path(__file__).parent / "decide_cases"
ROBOT = (EXAMPLES / "robot.theory", "--example", EXAMPLES / "robot.example")
WILDCAT = (EXAMPLES / "wildcat.theory", "--example", CASES / "wildcat.example")


@pytest.fixture(scope="module")
def decide(sortal):
    return lambda *args: json.loads(sortal("decide", *args, "--json").stdout)


def edited(tmp_path, old, new):
    text = WILDCAT[0].read_text()
    assert old in text
    (tmp_path / "theory").write_text(text.replace(old, new))
    return (tmp_path / "theory", *WILDCAT[1:])


def followed(answer):
    situations = [situation for policy in answer["policy"] for situation in policy["situations"]]
    return [(s["given"], s["choice"]) for s in situations if s["probability"] > 0]


def test_a_result_is_compared_with_what_would_be_done_without_it(decide):
    text = decide(*WILDCAT, "--why", "seismic")["why"][0]["text"]
    # Without the echo the core is taken, so it is the open echo that changes nothing.
    assert re.findall(r"echo\(S\) = (\w+) \S+ \S+ turns core from (\w+ to \w+)", text) == [
        ("diffuse", "yes to no"),
        ("closed", "yes to no"),
    ]
    assert "open" not in text and "worth 3.789, and costs 3" in text


def test_a_result_is_followed_past_the_next_decision(decide, tmp_path):
    text = decide(*edited(tmp_path, "core(yes), -12", "core(yes), -100"), "--why", "seismic")["why"][0]["text"]
    assert "echo(S) = diffuse (probability 0.41) turns drill from yes to no." in text and "core" not in text


def test_the_reason_comes_first(sortal, tmp_path):
    assert sortal("decide", *WILDCAT, "--why", "seismic").stdout.startswith("Why seismic?\nseismic = yes is best, bec")
    dear = sortal("decide", *edited(tmp_path, "seismic(yes), -3", "seismic(yes), -5"), "--why", "seismic").stdout
    assert "seismic = no is best, because seismic = yes would cost 5 and be worth only 3.789." in dear
    path = sortal("decide", *ROBOT, "--why", "path", "--given", "reading=0.4").stdout
    assert "because compared with long it gains 44 in utility(outcome(T)) and loses only 10 in utility(path)" in path


def test_results_are_not_the_reason_for_an_option_that_does_more(decide, tmp_path):
    subsidy = "grant(G) :- seismic(yes), G = 50.  grant(0) :- seismic(no).  utility(grant(G), G).  utility(drill(yes)"
    text = decide(*edited(tmp_path, "utility(drill(yes)", subsidy), "--why", "seismic")["why"][0]["text"]
    assert text.startswith("seismic = yes is best, because compared with no it gains 50 in utility(grant)")
    assert "After seismic = yes, echo(S) = diffuse" in text


def test_a_belief_is_explained_given_what_is_known(decide, sortal):
    (why,) = decide(*ROBOT, "--why", "strength", "--given", "reading=0.4", "--given", "outcome=resists")["why"]
    assert why["belief"]["fragile"] == approx(7 / 9) and "0.7778 : 0.2222" in why["text"]
    assert why["likelihoods"]["fragile"] / why["likelihoods"]["sturdy"] == approx(7 / 8)
    report = "report(box(b), table(t), measure(yes), reading(b, 0.4), path(short), outcome(t, resists)). why(strength)."
    reply = sortal("decide", *ROBOT, "--reports", "-", "--json", input=report).stdout.splitlines()[-1]
    assert json.loads(reply)["belief"]["fragile"] == approx(7 / 9)  # A report counts once.


def test_the_robots_ranges_distribution_and_price(decide):
    answer = decide(*ROBOT)
    ranges = {entry["name"]: entry for entry in answer["sensitivity"]}
    belief, cost = ranges["P(strength = fragile)"], ranges["utility(measure = yes)"]
    assert (belief["low"], belief["high"], belief["below"]["to"]) == (approx(1 / 4), 1, "no")
    assert (cost["low"], cost["high"]) == (approx(-11 / 3), None)
    breaks = 1 / 3 * 0.56
    outcomes = {outcome["utility"]: outcome["probability"] for outcome in answer["distribution"]["outcomes"]}
    assert outcomes == approx({-100: breaks, 10: 1 / 6, 100: 5 / 6 - breaks})
    assert [(m["option"], m["gross_worth"]) for m in answer["measurements"]] == [("yes", approx(11 / 3))]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("utility(drill = yes)", "drill(yes), -70", "drill(yes), {0}"),
        (
            "P(oil(S) = dry)",
            "0.5::oil(S, dry); 0.3::oil(S, wet); 0.2::",
            "{0}::oil(S, dry); 0.6 * (1 - {0})::oil(S, wet); 0.4 * (1 - {0})::",
        ),
        (
            "P(sample(S) = oily | core = yes, oil(S) = wet or soaking)",
            "0.85::sample(S, oily); 0.15::",
            "{0}::sample(S, oily); 1 - {0}::",
        ),
    ],
)
def test_editing_the_theory_changes_the_policy_just_beyond_the_range(decide, tmp_path, name, old, new):
    answer = decide(*WILDCAT)
    (entry,) = [entry for entry in answer["sensitivity"] if entry["name"] == name]
    for end, outward in ((entry["low"], -1e-4), (entry["high"], 1e-4)):
        inside, outside = (decide(*edited(tmp_path, old, new.format(f"{end + d:.6f}"))) for d in (-outward, outward))
        assert followed(inside) == followed(answer) != followed(outside)


def test_the_price_of_a_test_does_not_depend_on_its_cost(decide, tmp_path):
    for cost in (12, 100):
        core = decide(*edited(tmp_path, "core(yes), -12", f"core(yes), -{cost}"))["measurements"][1]
        assert (core["cost"], core["gross_worth"], core["net_worth"] > 0) == (cost, approx(18.411429), cost == 12)
    assert [m["gross_worth"] for m in decide(EXAMPLES / "oil.bifxml")["measurements"]] == [approx(12.5)]
    assert decide(EXAMPLES / "pig4.bifxml")["measurements"] == []  # A treatment changes the test, but is none.


def test_of_two_instruments_each_has_its_price(decide, tmp_path):
    (tmp_path / "theory").write_text(
        """0.5::coin(up); 0.5::coin(down).  ?::look(glance); ?::look(stare).  ?::call(up); ?::call(down).
        observable(sight/1, call).  utility(look(glance), -1).  utility(look(stare), -5).  utility(won(yes), 100).
        other(up, down).  other(down, up).  sight(X) :- look(stare), coin(X).
        0.8::sight(X); 0.2::sight(Y) :- look(glance), coin(X), other(X, Y).
        won(yes) :- call(X), coin(X).  won(no) :- call(X), coin(Y), other(X, Y)."""
    )
    prices = [(m["cost"], m["gross_worth"]) for m in decide(tmp_path / "theory")["measurements"]]
    assert prices == [(1, 0), (5, approx(100 - 79))]


def test_looking_ahead_the_distribution_is_that_of_the_policy_shown(decide):
    network = (EXAMPLES / "network.theory", "--example", EXAMPLES / "network.example")
    alone, ahead = decide(*network), decide(*network, "--look-ahead")
    assert alone["distribution"]["mean"] == approx(-50.26) and ahead["distribution"]["mean"] < -50.3
    assert any("without looking ahead" in note for note in ahead["notes"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_has_the_diagram_the_policy_and_the_ranges(sortal, decide, tmp_path):
    sortal("decide", *ROBOT, "--html", tmp_path / "page.html")
    texts = set(Page((tmp_path / "page.html").read_text()).texts)
    assert {node["name"] for node in decide(*ROBOT)["nodes"]} <= texts
    assert {"reading(B) = 0.5", "16.7%", "path = long", "beats short by 22", "0.25 to 1"} <= texts


def test_names_stay_text_in_the_page(sortal, tmp_path):
    text = (EXAMPLES / "oil.bifxml").read_text()
    for name in ("Oil", "Test", "closed", "yes"):
        text = text.replace(f">{name}<", f">&lt;i&gt;{name}{{}}<")
    (tmp_path / "<i>").write_text(text)
    page = Page(sortal("decide", tmp_path / "<i>", "--why", "Drill", "--html", "-").stdout)
    assert "i" not in page.tags and "<i>Test{} = <i>yes{}" in page.texts


def test_two_outputs_cannot_share_a_file(sortal, tmp_path):
    done = sortal("decide", *ROBOT, "--html", tmp_path / "out", "--bifxml", tmp_path / "out", status=2)
    assert "a file of its own" in done.stderr
