import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from bench.agreement import adjusted_rand_index
from bench.families import FAMILIES
from bench.quality_report import change_lines, meets_target, table_line
from bench.quality_runs import Score
from conftest import ROOT


def quality(program, *args):
    command = [sys.executable, "-m", "bench.quality", "--program", program, *args]
    return subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(("first_k", "second_k"), [(1, 1), (1, 4), (3, 5), (40, 40)])
def test_the_index_is_scikit_learns(first_k, second_k):
    rng = np.random.default_rng(1)
    first = rng.integers(first_k, size=200)
    second = np.where(rng.random(200) < 0.6, first, rng.integers(99, size=200)) % second_k
    assert adjusted_rand_index(first, second) == pytest.approx(adjusted_rand_score(first, second))


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"faint"}))
def test_the_true_model_of_a_family_finds_its_classes(family):
    cells, labels, best = FAMILIES[family][0](np.random.default_rng(1), 600)
    assert len(cells) == len(labels) == 600
    assert adjusted_rand_index(labels, best) > 0.8


def test_a_generated_table_needs_both_its_k_and_its_ari():
    good = Score("generated", "cigars #1", "Sortal", true_k=40, best_ari=0.9, k=40, parts=55, ari=0.88)
    others = [replace(good, ari=0.86), replace(good, k=43), replace(good, table="faint #1", k=43)]
    assert [meets_target(score) for score in [good, *others]] == [True, False, False, True]
    assert "40/55" in table_line([good])
    assert table_line(others[:1]).endswith("MISSED")


def test_changes_are_listed_with_the_greatest_loss_first():
    old = [Score("mixed", name, "Sortal", 2, None, k=2, ari=0.5, cpu_seconds=1) for name in "abcd"]
    new = [replace(old[0], ari=0.7), replace(old[1], ari=0.1), replace(old[2], cpu_seconds=1.1)]
    count, loss, gain, mean = change_lines(old, new)
    assert count == "2 of the 3 runs in common differ"
    assert [line.split()[1] for line in (loss, gain)] == ["b", "a"]
    assert "0.500 ->  0.433" in mean


def test_a_suite_is_scored_saved_and_compared(program, tmp_path):
    group = tmp_path / "suite" / "mixed"
    group.mkdir(parents=True)
    (group / "two.csv").write_text("a,b,c,d\n" + "x,x,x,x\ny,y,y,y\n" * 20)
    (group / "two.labels").write_text("left\nright\n" * 20)
    saved = tmp_path / "saved.json"
    options = ["--data", tmp_path, "--cache", tmp_path, "--only", "mixed", "rings", "--scale", 0.05]
    done = quality(program, *options, "--save", saved)
    assert done.returncode == 0, done.stderr
    scores = json.loads(saved.read_text())
    assert [score["table"] for score in scores] == ["rings #1 x0.05"] * 2 + ["two"] * 2
    assert [(score["k"], score["ari"]) for score in scores[2:]] == [(2, 1), (2, 1)]
    assert "0.28 met" in done.stdout

    worse = quality(program, *options, "--told", "no", "--against", saved, "--", "--max-classes", 1)
    assert "K 2 -> 1 (true 2)" in worse.stdout
    failed = quality(program, *options, "--", "--no-such-option")
    assert failed.returncode == 1
    assert "failed" in failed.stdout
