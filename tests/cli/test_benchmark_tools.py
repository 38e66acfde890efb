import json
import os
import subprocess
import sys

import pytest

from bench.outcome import Outcome
from bench.plant import FAMILIES
from bench.process import RunFailed, measure, peak_unmapped_mb
from bench.quality_targets import on_most_seeds
from bench.speed_targets import faster, within
from bench.tables import nearby
from conftest import ROOT

HOLD_80_MB = [sys.executable, "-c", "import time; block = b'x' * 80_000_000; time.sleep(0.1)"]


def run_tool(name, *args):
    command = [sys.executable, "-m", f"bench.{name}", *map(str, args), "--threads", "1"]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)


def test_peak_memory_is_that_of_the_program_alone():
    assert measure(["true"], 1).peak_mb < 10
    assert 80 < measure(HOLD_80_MB, 1, cap=60).peak_mb < 120
    assert 80 < peak_unmapped_mb(HOLD_80_MB) < 120


def test_a_capped_run_is_shown_as_capped():
    assert measure(["sleep", 60], 1, cap=0.05).capped
    assert "stopped at the cap of 5 s" in Outcome("tall", "poLCA", capped_at=5, peak_mb=1).line()


def test_a_failure_carries_the_last_words_of_the_program():
    with pytest.raises(RunFailed, match="^no such model$"):
        measure([sys.executable, "-c", "raise SystemExit('starting\\nno such model')"], 1)


def test_verdicts_turn_at_their_limits():
    assert [within("", ours, 2, 0.5).met for ours in (0.99, 1.01)] == [True, False]
    assert [faster("", ours, 20, 20).met for ours in (0.99, 1.01)] == [True, False]
    assert [on_most_seeds("", [1] * good + [3] * (10 - good), 2).met for good in (9, 8)] == [True, False]


def test_nearby_shapes_differ_and_stay_near():
    shapes = [nearby(FAMILIES["many"], seed) for seed in range(20)]
    assert len(set(shapes)) == 20
    assert all(400_000 <= shape.rows <= 625_000 and 160 <= shape.classes <= 250 for shape in shapes)
    assert {nearby(FAMILIES["noise"], seed).classes for seed in range(20)} == {1}


def test_targets_are_met_missed_or_skipped(program, tmp_path):
    # Twenty classes cannot be found in twenty rows.
    options = ["--scale", 0.00002, "--repeats", 1, "--no-peers", "--cache", tmp_path, "--json", tmp_path / "out.json"]
    done = run_tool("check_targets", "tall", "zoo-*", *options)
    assert done.returncode == 1, done.stderr
    verdicts = {(row["row"], row["what"]): row for row in json.loads((tmp_path / "out.json").read_text())["verdicts"]}
    assert verdicts["tall", "K"]["met"] is False
    assert "--data" in verdicts["zoo-thorough", "skipped"]["measured"]
    assert done.stdout.endswith("missed, 2 skipped\n")


def test_sortal_and_a_peer_are_scored_alike(program, planted, tmp_path):
    programs = ["--programs", "Sortal", "GaussianMixture", "--max-classes", 2]
    done = run_tool("compare_peers", planted.csv, *programs, "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    ours, theirs = json.loads((tmp_path / "peers.json").read_text())["outcomes"]
    assert (ours["k"], theirs["k"]) == (planted.classes, 2)
    assert ours["ari"] > theirs["ari"] > 0
    assert ours["bits"] < theirs["bits"]
    assert "GaussianMixture" in (tmp_path / "peers.svg").read_text()
