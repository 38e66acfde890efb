"""sortal fit: what it finds, what it writes, and that neither depends on the machine."""

import os
import pty
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from score import message_length, read_labels, read_table

CORES = len(os.sched_getaffinity(0))


@pytest.mark.parametrize("objective", ["mixture", "partition"])
@pytest.mark.parametrize("all_columns", [False, True])
def test_lengths_agree_with_the_yardstick(fit, plant, objective, all_columns):
    data = plant("survey", rows=600, classes=3, categorical=16, unrelated=5, concentration=0.5).csv
    run = fit(data, "--objective", objective, *["--all-columns"] * all_columns)
    table, labels = read_table(data), read_labels(run.folder / "labels.csv")
    expected = message_length(table, labels, all_columns)
    paper = message_length(table, labels, True)
    one_class = message_length(table, np.zeros_like(labels), all_columns)
    summary = run.summary
    assert summary["k_labelled"] == expected.pop("k") == 3
    assert summary["bits"] == pytest.approx(expected, rel=1e-9)
    assert summary["paper_bits"] == pytest.approx(paper["classes"] + paper["data"], rel=1e-9)
    assert summary["one_class_bits"] == pytest.approx(one_class["total"], rel=1e-9)
    searched = summary["mixture_bits"] if objective == "mixture" else expected["total"]
    assert summary["log2_odds_against_one_class"] == pytest.approx(one_class["total"] - searched, rel=1e-9)
    roles = [column["role"] for column in summary["columns"]]
    assert ("by class" in roles[:5], "background" in roles[5:]) == (all_columns, False)


def test_labels_follow_the_input_with_its_id_and_classes_go_by_mass(fit, planted, tmp_path):
    table = pd.read_csv(planted.csv)
    table.insert(0, "who", ["=1+1", 'a,"b"'] + [f"person {row}" for row in range(2, len(table))])
    table.to_csv(tmp_path / "data.csv", index=False)
    run = fit(tmp_path / "data.csv", "--id", "who")
    labels = run.labels
    assert list(labels) == ["row", "who", "class", "probability", "part"]
    assert list(labels["row"]) == list(range(1, len(table) + 1))
    assert list(labels["who"]) == ["'=1+1", *table["who"][1:]]
    assert adjusted_rand_score(planted.labels, labels["class"]) > planted.best_ari - 0.01
    masses = [item["mass"] for item in run.summary["classes"]]
    assert masses == sorted(masses, reverse=True)
    assert [item["rows"] for item in run.summary["classes"]] == list(np.bincount(labels["class"])[1:])
    assert set(run.summary["seconds"]) == {"read", "search", "write"}
    assert run.stdout.startswith("4 classes in 2,000 rows")
    assert run.summary["simd_target"] in run.stdout
    assert f"{run.summary['threads']} thread" in run.stdout


def results_of(run):
    return [(run.folder / name).read_bytes() for name in ("labels.csv", "model.json")], run.summary["bits"]


@pytest.mark.parametrize("objective", ["mixture", "partition"])
def test_one_seed_gives_one_result_on_any_threads_and_target(sortal, fit, plant, objective):
    data = plant("mixed", rows=6000, classes=5, categorical=8, real=3).csv
    settings = [data, "--seed", 7, "--objective", objective]
    expected = results_of(fit(*settings, "--threads", 1))
    assert results_of(fit(*settings, "--threads", 2)) == expected
    assert results_of(fit(*settings, "--threads", 7)) == expected
    assert results_of(fit(*settings, env={"OMP_PROC_BIND": "true"})) == expected
    if "AVX2" in sortal("--version").stdout.split():
        run = fit(*settings, "--simd", "AVX2")
        assert run.summary["simd_target"] == "AVX2"
        assert results_of(run) == expected


def test_threads_are_the_flag_or_else_the_least_limit(fit, planted):
    def threads(*flags, **options):
        return fit(planted.csv, "--classes", 1, *flags, **options).summary["threads"]

    assert threads(env={"OMP_PROC_BIND": "true"}) == threads()
    assert threads(env={"OMP_NUM_THREADS": "1", "SLURM_CPUS_PER_TASK": "64"}) == 1
    assert threads(env={"OMP_NUM_THREADS": "64", "SLURM_CPUS_PER_TASK": "1"}) == 1
    assert threads(preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])) == 1
    assert threads("--threads", 3, env={"OMP_NUM_THREADS": "1"}) == 3


@pytest.mark.skipif(CORES < 2, reason="needs two cores")
def test_each_thread_has_a_core_of_its_own_under_omp_proc_bind(program, plant):
    data = plant("many", rows=20000, classes=60).csv
    command = [program, "fit", data, "--effort", "thorough", "--threads", "2"]
    pinned = set()
    with subprocess.Popen(command, env=os.environ | {"OMP_PROC_BIND": "true"}, stdout=subprocess.DEVNULL) as process:
        while len(pinned) < 2 and process.poll() is None:
            time.sleep(0.002)
            try:
                masks = [os.sched_getaffinity(int(task.name)) for task in Path(f"/proc/{process.pid}/task").iterdir()]
                pinned = {min(mask) for mask in masks if len(mask) == 1}
            except OSError:  # A thread has just ended.
                continue
        process.kill()
    assert len(pinned) == 2


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("survey", {"rows": 20000}),
        ("tall", {"rows": 30000}),
        ("wide", {"rows": 2000, "categorical": 1000, "classes": 3}),
        ("codes", {"rows": 20000}),
        ("overlap", {"rows": 20000}),
        ("needle", {}),
        ("noise", {"rows": 20000}),
    ],
)
def test_finds_the_planted_number_of_classes(fit, plant, family, changes):
    table = plant(family, **changes)
    assert [fit(table.csv, "--seed", seed).summary["k"] for seed in (1, 2)] == [table.classes] * 2


def test_mushroom_has_23_classes(fit, real_data):
    summary = fit(real_data("mushroom.csv"), "--prior", "paper", "--no-join").summary
    assert summary["k"] == 23
    assert summary["bits"]["total"] == pytest.approx(112722, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "classes"),
    [("carcinoma.csv", 3), ("values.csv", 2), ("gss82.csv", 3), ("cheating.csv", 2), ("nursery.csv.gz", 1)],
)
def test_real_tables_have_their_known_number_of_classes(fit, real_data, name, classes):
    assert fit(real_data(name)).summary["k"] == classes


@pytest.mark.parametrize(("name", "classes"), [("values.csv", 2), ("cheating.csv", 2), ("noise", 1)])
def test_a_start_from_64_random_classes_ends_at_the_same_number(fit, real_data, plant, tmp_path, name, classes):
    data = plant("noise", rows=3000).csv if name == "noise" else real_data(name)
    np.savetxt(tmp_path / "start", np.random.default_rng(0).integers(64, size=len(read_table(data))), fmt="%d")
    assert fit(data, "--start", tmp_path / "start").summary["k"] == classes


def test_the_number_of_classes_can_be_fixed_or_capped(fit, planted):
    assert fit(planted.csv, "--classes", 6).summary["k"] == 6
    capped = fit(planted.csv, "--max-classes", 2)
    assert capped.summary["k"] == 2
    assert "as many as were allowed" in capped.stdout


def test_the_summary_says_when_time_ended_the_search(fit, plant):
    run = fit(plant("many", rows=20000, classes=60).csv, "--effort", "thorough", "--time-limit", 0.01)
    assert run.summary["stop_reason"] == "time limit"
    assert "before it converged" in run.stdout


def test_a_described_column_is_profiled_and_shapes_nothing(fit, planted, tmp_path):
    table = pd.read_csv(planted.csv).assign(truth=[f"t{label}" for label in planted.labels])
    table.to_csv(tmp_path / "data.csv", index=False)
    run = fit(tmp_path / "data.csv", "--describe", "truth")
    assert run.labels.equals(fit(planted.csv).labels)
    for item in run.summary["classes"]:
        shares = table["truth"][run.labels["class"] == item["class"]].value_counts(normalize=True)
        assert item["described"][0]["value"] == shares.index[0]
        assert item["described"][0]["share"] == pytest.approx(shares.iloc[0])
    assert "truth=t0" in run.stdout


def test_the_summary_stays_short_with_many_classes_or_columns(fit, plant):
    many = fit(plant("many", rows=20000, classes=60).csv, "--effort", "quick")
    wide = fit(plant("needle").csv)
    assert "smaller classes" in many.stdout
    for lines in (many.stdout.splitlines(), wide.stdout.splitlines()):
        assert len(lines) <= 50
        assert max(len(line) for line in lines if not line.startswith(("Saved", "  Note"))) <= 120


def test_progress_is_one_line_on_a_terminal_and_plain_lines_elsewhere(program, sortal, planted):
    assert "\r" not in sortal("fit", planted.csv, text=False).stderr.decode()
    assert sortal("fit", planted.csv, "--quiet").stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([program, "fit", planted.csv], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    while b"peak memory" not in shown:
        shown += os.read(screen, 1 << 16)
    os.close(screen)
    assert b"\r\033[KSearching" in shown
