"""Runs under a real mpirun."""

import json
import os
import shutil
import signal
import subprocess
import threading

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def table(plant, tmp_path_factory):
    """More rows than the first sample, with every kind of column, and quoted line breaks."""
    frame = pd.read_csv(plant("mixed", rows=12000, classes=5, categorical=8, real=3).csv)
    draw = np.random.default_rng(0)
    frame.insert(0, "id", [f"row\n{row}" for row in range(len(frame))])
    frame["weight"] = draw.integers(0, 4, len(frame)) / 3
    frame["count"] = draw.poisson(30, len(frame))
    frame["late"] = np.where(frame.index > 11000, "seen by the last alone", frame["c0"])
    path = tmp_path_factory.mktemp("mpi") / "table.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def hard(plant):
    return (plant("survey", rows=3000, classes=8, categorical=14).csv, "--objective", "partition", "--effort", "quick")


def assert_same(done, plain):
    for name in ("labels.csv", "model.json"):
        assert (done.folder / name).read_bytes() == (plain.folder / name).read_bytes()
    assert all(done.summary[key] == plain.summary[key] for key in ("bits", "mixture_bits", "notes"))


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        (("--ignore", "weight"), (1, 2, 3)),
        (("--weights", "weight", "--objective", "partition"), (3,)),
        (("--ignore", "weight", "--dependencies", "tree", "--classes", 3, "--average", 2), (2,)),
    ],
)
def test_the_number_of_processes_changes_nothing(fit, mpi_fit, table, options, counts):
    arguments = (table, "--id", "id", "--describe", "c1", "--effort", "quick", *options)
    plain = fit(*arguments)
    assert plain.summary["k"] > 1
    for processes in counts:
        done = mpi_fit(processes, *arguments, "--mpi", "rows")
        assert_same(done, plain)
        assert done.summary["mpi"]["processes"] == processes and done.stdout.count("Saved in") == 1


def test_processes_share_the_search_of_a_sample_and_stop_together(fit, mpi_fit, plant):
    """All rows fit in the samples, so every exchange but a few is of trials or of an E step on one."""
    table = plant("survey", rows=8000, classes=12, categorical=14).csv
    done = mpi_fit(2, table, "--mpi", "rows")
    assert_same(done, fit(table))
    assert done.summary["mpi"]["search_exchanges"] > 100
    cut = mpi_fit(3, table, "--mpi", "rows", "--effort", "thorough", "--objective", "partition", "--time-limit", 0.1)
    assert cut.summary["stop_reason"] == "time limit"


def split(table, folder, bounds):
    header, *lines = table.read_text().splitlines(keepends=True)
    paths = [folder / f"part{number}.csv" for number in range(len(bounds) - 1)]
    for path, begin, end in zip(paths, bounds, bounds[1:], strict=False):
        path.write_text(header + "".join(lines[begin:end]))
    return paths


def test_many_files_are_shared_out(fit, mpi_fit, planted, tmp_path):
    paths = split(planted.csv, tmp_path, [0, 10, 10, 1500, 2000])
    start = ("--start", planted.labels_file)
    assert_same(mpi_fit(3, *paths, *start, "--mpi", "rows"), fit(planted.csv, *start))


def test_each_process_may_have_its_own_pipe_and_no_rows(fit, mpi_fit, planted, tmp_path):
    for rank, path in enumerate(split(planted.csv, tmp_path, [0, 0, 700, 2000])):
        os.mkfifo(pipe := tmp_path / f"pipe{rank}")
        threading.Thread(target=pipe.write_text, args=[path.read_text()], daemon=True).start()
    options = ("--objective", "partition")
    assert_same(mpi_fit(3, tmp_path / "pipe{rank}", *options, "--mpi", "rows"), fit(planted.csv, *options))


def test_a_bad_row_on_one_process_ends_all_with_one_message(mpi_fit, planted, tmp_path):
    lines = planted.csv.read_text().splitlines()
    lines[1900] += ",one,too,many"
    (tmp_path / "bad.csv").write_text("\n".join(lines))
    done = mpi_fit(3, tmp_path / "bad.csv", "--mpi", "rows", status=2)
    assert done.stderr.count("sortal: error") == 1 and "bad.csv, line 1901" in done.stderr
    assert not done.folder.exists()


def test_an_error_of_the_first_process_alone_ends_all(mpirun, planted, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    job = mpirun(2, planted.csv, "--mpi", "rows", "-o", tmp_path)
    assert job.communicate()[1].count("is from a different run") == 1 and job.returncode == 2


def stop_then_resume(mpirun, counts, arguments, folder):
    job = mpirun(counts[0], *arguments, "-o", folder, "--progress", "json")
    next(line for line in job.stderr if '"progress"' in line)
    job.send_signal(signal.SIGUSR1)
    job.communicate()
    assert job.returncode == 75
    job = mpirun(counts[1], *arguments, "-o", folder)
    assert "Resuming" in job.communicate()[1] and job.returncode == 0
    return (folder / "labels.csv").read_bytes()


def test_shared_rows_resume_on_another_number_of_processes(fit, mpirun, hard, tmp_path):
    labels = stop_then_resume(mpirun, (2, 3), (*hard, "--mpi", "rows"), tmp_path)
    assert labels == (fit(*hard).folder / "labels.csv").read_bytes()


def test_a_team_pools_its_restarts_and_resumes_to_one_result(sortal, fit, mpirun, mpi_fit, hard, tmp_path):
    team = mpi_fit(2, *hard, "--mpi", "restarts")
    scored = json.loads(sortal("score", hard[0], team.folder / "labels.csv").stdout)
    assert scored["bits"]["total"] == pytest.approx(team.summary["bits"]["total"])
    assert team.summary["bits"]["total"] < fit(*hard).summary["bits"]["total"] * 1.001
    assert team.summary["restarts"] >= 4 and team.summary["mpi"]["search_bytes"] > 0
    labels = stop_then_resume(mpirun, (2, 2), (*hard, "--mpi", "restarts"), tmp_path)
    assert labels == (team.folder / "labels.csv").read_bytes()


def test_a_plain_run_needs_no_mpi(program, planted, tmp_path):
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    assert "libmpi" not in libraries and "libarrow" not in libraries
    command = [shutil.copy(program, tmp_path), "fit", planted.csv]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert b"has no MPI" in subprocess.run([*command, "--mpi", "rows"], capture_output=True).stderr


def test_a_fault_in_the_start_that_one_process_sees_ends_them_all(mpi_fit, tmp_path):
    (tmp_path / "t.csv").write_text("id,x\n" + "".join(f"r{row},{row % 3}\n" for row in range(400)))
    (tmp_path / "start.csv").write_text("id,class\n" + "".join(f"r{row},{row % 2}\n" for row in [*range(399), 999]))
    done = mpi_fit(2, tmp_path / "t.csv", "--start", tmp_path / "start.csv", "--mpi", "rows", status=2)
    assert "no line for the ID 'r399'" in done.stderr
