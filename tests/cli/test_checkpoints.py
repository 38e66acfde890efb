"""Runs that are stopped by real signals, and resumed."""

import fcntl
import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest

RESUMABLE = 75
SEARCH = ("--objective", "partition", "--effort", "quick")
SAME_IN_A_RESUMED_RUN = ("k", "bits", "mixture_bits", "stop_reason", "restarts", "restarts_at_best")


@pytest.fixture(scope="module")
def table(plant):
    """Classes that overlap, so that the search takes many rounds."""
    return plant("survey", rows=5000, classes=8, categorical=14, real=1).csv


@pytest.fixture(scope="module")
def start(program):
    def run(*args, **options):
        command = [program, "fit", *map(str, args), "--progress", "json"]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)

    return run


def await_events(run, name, count=1):
    """Read standard error until so many such events have come, or the run has ended."""
    for line in run.stderr:
        count -= json.loads(line)["event"] == name
        if count == 0:
            return


def stop(run, number=signal.SIGTERM):
    run.send_signal(number)
    run.communicate(timeout=30)
    return run.returncode


def assert_same_results(folder, unbroken):
    assert (folder / "labels.csv").read_bytes() == (unbroken.folder / "labels.csv").read_bytes()
    summary = json.loads((folder / "summary.json").read_text())
    assert [summary[key] for key in SAME_IN_A_RESUMED_RUN] == [unbroken.summary[key] for key in SAME_IN_A_RESUMED_RUN]
    assert sorted(os.listdir(folder)) == sorted(summary["files"])


@pytest.fixture(scope="module")
def unbroken(fit, table):
    return fit(table, *SEARCH)


@pytest.fixture(scope="module")
def first_stopped(start, table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopped")
    run = start(table, *SEARCH, "-o", folder)
    await_events(run, "progress", 3)
    assert stop(run) == RESUMABLE
    return folder


@pytest.fixture
def stopped(first_stopped, tmp_path):
    """The folder of a run that was stopped early."""
    return shutil.copytree(first_stopped, tmp_path / "out")


@pytest.mark.parametrize(
    "options",
    [SEARCH, ("--dependencies", "tree", "--effort", "quick"), ("--strategy", "population", "--effort", "quick")],
)
def test_signals_at_random_moments_change_nothing(start, fit, sortal, table, tmp_path, options):
    whole = fit(table, *options)
    draw = random.Random(1)
    stops = 0
    for number in [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1] * 2:
        run = start(table, *options, "-o", tmp_path, "--threads", draw.choice([1, 2]))
        await_events(run, "resume" if stops else "progress")
        time.sleep(draw.uniform(0, whole.summary["seconds"]["search"] / 6) if stops else 0)
        if stop(run, number) == 0:
            break
        assert run.returncode == RESUMABLE
        stops += 1
    else:
        assert "Resuming" in sortal("fit", table, *options, "-o", tmp_path).stderr
    assert stops > 0
    assert_same_results(tmp_path, whole)


def test_a_stopped_run_writes_its_best_so_far(sortal, table, stopped):
    summary = json.loads((stopped / "summary.json").read_text())
    assert summary["stop_reason"] == "interrupted"
    assert summary["bits"]["total"] < summary["one_class_bits"]
    scored = json.loads(sortal("score", table, stopped / "labels.csv").stdout)
    assert scored["bits"]["total"] == pytest.approx(summary["bits"]["total"])


def kill_while_writing(run, folder):
    while run.poll() is None:
        if any(folder.glob("*.part")):
            run.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, run.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            run.send_signal(signal.SIGKILL if any(folder.glob("*.part")) else signal.SIGCONT)
    run.communicate()


def test_a_kill_in_the_middle_of_a_write_loses_nothing(start, sortal, table, unbroken, tmp_path):
    arguments = (table, *SEARCH, "-o", tmp_path)
    run = start(*arguments, "--checkpoint-every", 0)
    await_events(run, "checkpoint", 5)
    kill_while_writing(run, tmp_path)
    assert run.returncode == -signal.SIGKILL and any(tmp_path.glob("*.part"))
    assert "Resuming" in sortal("fit", *arguments).stderr
    assert_same_results(tmp_path, unbroken)


def test_a_resumed_run_skips_the_work_that_was_done(sortal, table, stopped, fit):
    def work_at_gains(said):
        return [event["work"] for event in map(json.loads, said.splitlines()) if event["event"] == "progress"]

    options = (table, *SEARCH, "--progress", "json")
    whole = work_at_gains(fit(*options).stderr)
    resumed = work_at_gains(sortal("fit", *options, "-o", stopped).stderr)
    assert 0 < len(resumed) < len(whole) and resumed == whole[-len(resumed) :]


def test_finished_classifications_of_an_average_are_not_repeated(start, sortal, fit, table, tmp_path):
    options = (table, *SEARCH, "--average", 3)
    run = start(*options, "-o", tmp_path)
    next(line for line in run.stderr if "classification 1 of 3" in line)
    assert stop(run) == RESUMABLE and not (tmp_path / "averaged.json").exists()
    assert "classification 1 of 3" not in sortal("fit", *options, "-o", tmp_path).stderr
    whole = fit(*options)
    assert_same_results(tmp_path, whole)
    assert (tmp_path / "averaged.json").read_bytes() == (whole.folder / "averaged.json").read_bytes()


def test_the_same_data_from_a_pipe_resumes(sortal, table, stopped, unbroken):
    done = sortal("fit", "-", *SEARCH, "-o", stopped, input=table.read_text())
    assert "Resuming" in done.stderr
    assert_same_results(stopped, unbroken)


@pytest.mark.parametrize(
    ("damage", "word"),
    [(lambda old: old[:-1], "cut short"), (lambda old: b"", "cut short"), (lambda old: old[:-1] + b"\xff", "damaged")],
)
def test_a_damaged_checkpoint_is_named_and_not_used(sortal, table, stopped, unbroken, damage, word):
    checkpoint = stopped / "checkpoint.bin"
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    said = sortal("fit", table, *SEARCH, "-o", stopped).stderr
    assert f"{checkpoint} is {word}" in said and "Resuming" not in said
    assert_same_results(stopped, unbroken)


def test_a_foreign_checkpoint_is_refused_and_kept(program, sortal, table, stopped, tmp_path):
    before = {path: path.read_bytes() for path in stopped.iterdir()}
    options = (*SEARCH, "-o", stopped)
    assert "other options" in sortal("fit", table, *options, "--seed", 2, status=2).stderr

    # Exchanging two rows changes no count.
    lines = table.read_text().splitlines(keepends=True)
    lines[4000], lines[4001] = lines[4001], lines[4000]
    assert "other data" in sortal("fit", "-", *options, input="".join(lines), status=2).stderr

    other = tmp_path / "other"
    other.write_bytes(program.read_bytes() + b"another build")
    other.chmod(0o755)
    done = subprocess.run([other, "fit", table, *options], capture_output=True, text=True)
    assert done.returncode == 2 and "another version" in done.stderr
    assert {path: path.read_bytes() for path in stopped.iterdir()} == before

    (stopped / "checkpoint.bin").write_text("my notes")
    assert "not a checkpoint" in sortal("fit", table, *options, status=2).stderr
    assert "from the beginning" in sortal("fit", table, *options, "--classes", 2, "--overwrite").stderr


def test_a_second_run_cannot_enter_a_folder_in_use(start, sortal, table, unbroken, tmp_path):
    arguments = (table, *SEARCH, "-o", tmp_path)
    run = start(*arguments, "--checkpoint-every", 0)
    await_events(run, "checkpoint")
    run.send_signal(signal.SIGSTOP)
    said = sortal("fit", *arguments, "--seed", 2, "--overwrite", status=None).stderr
    assert stop(run, signal.SIGCONT) == 0 and "another run is using" in said
    assert_same_results(tmp_path, unbroken)


def test_the_lock_that_crosses_machines_is_heeded(sortal, table, tmp_path):
    with open(tmp_path / ".sortal.lock", "w") as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        assert "another run is using" in sortal("fit", table, "-o", tmp_path, status=2).stderr


def test_a_stopped_repeat_keeps_the_finished_results(start, table, unbroken, tmp_path):
    folder = shutil.copytree(unbroken.folder, tmp_path / "out")
    run = start(table, *SEARCH, "-o", folder)
    await_events(run, "progress")
    assert stop(run) == RESUMABLE
    (folder / "checkpoint.bin").unlink()
    assert_same_results(folder, unbroken)


def test_a_table_that_a_signal_cut_short_leaves_nothing(start, table, tmp_path):
    run = start("-", "-o", tmp_path / "out", stdin=subprocess.PIPE)
    run.stdin.write(table.read_text())  # More than a pipe holds at first, so the program has begun to read.
    run.stdin.flush()
    assert stop(run) == RESUMABLE
    assert not (tmp_path / "out").exists()


def test_a_short_run_writes_no_checkpoint(fit, planted):
    assert '"checkpoint"' not in fit(planted.csv, "--progress", "json").stderr


def test_every_use_of_an_interrupted_runs_model_gets_a_warning(start, sortal, table, unbroken, tmp_path):
    run = start(table, *SEARCH, "-o", tmp_path)
    await_events(run, "progress")
    assert stop(run) == RESUMABLE
    uses = [("predict", table), ("impute", table), ("ask", "c1"), ("sample",), ("tree",), ("hierarchy",)]
    for command, *operands in uses:
        assert "interrupted search" in sortal(command, tmp_path, *operands, "--quiet").stderr
    assert "interrupted search" in sortal("sample", tmp_path / "model.json").stderr
    assert sortal("sample", unbroken.folder).stderr == ""
