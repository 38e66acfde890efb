"""The benchmark of growth has a case for everything, and notices what is out of line."""

from argparse import Namespace

from bench import growth_commands, growth_python, growth_r
from bench.growth import measure_table
from bench.growth_report import Growth, Measurement
from bench.process import Usage


def test_every_call_has_a_case_and_a_lost_case_is_noticed(monkeypatch):
    assert not growth_commands.commands_without_case() | growth_python.calls_without_case()
    assert not growth_r.r_calls_without_case()
    monkeypatch.delitem(growth_r.CASES, "plot")
    assert growth_r.r_calls_without_case() == {"plot"}
    monkeypatch.delitem(growth_commands.COMMANDS, "tree")
    monkeypatch.delitem(growth_python.TABLE_CALLS, "Clusterer.merged")
    assert growth_commands.commands_without_case() == {"tree"}
    assert growth_python.calls_without_case() == {"Clusterer.merged"}


def test_steep_growth_and_great_cost_are_flagged():
    growth = Growth(by_cpu=False)

    def flags(call, size, seconds, megabytes):
        measured = Measurement(call, "wide", size, Usage(seconds, seconds, megabytes, "", False))
        growth.add(measured)
        return growth.flags(measured)

    assert flags("sortal fit", "small", 1, 30) == flags("sortal fit", "rows", 10, 300) == []
    assert flags("impute", "small", 0.1, 600) == ["20 times the fit's memory"]
    assert flags("impute", "rows", 10, 600) == ["100 times the small table's time"]


def test_a_small_run_checks_its_answers(tmp_path):
    args = Namespace(cache=tmp_path, threads=1, cap=60, calls=["sortal predict", "predict"])
    assert [found.fault for found in measure_table("real", "small", args)] == ["", "", ""]
    [labels] = tmp_path.glob("*/table.labels")
    labels.write_text("\n".join(sorted(labels.read_text().split())))
    assert [found.fault[:3] for found in measure_table("real", "small", args)] == ["ARI", "ARI", "ARI"]
