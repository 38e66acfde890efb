"""Exit statuses under MPICH, whose launcher learns of a process's end in another way than Open MPI's."""

import shutil
import signal
import subprocess

import pytest

QUICK = ("--effort", "quick", "--threads", 1, "--mpi", "rows")


@pytest.fixture(scope="module")
def mpiexec(program, tmp_path_factory):
    """mpiexec(*args) starts `sortal fit` as two processes on this machine, and returns the Popen."""
    built = program.parent / "mpich"
    if not (built / "libsortal_mpi.so").exists():
        pytest.skip("this build has no module for MPICH, which scripts/test installs if it finds a conda client")
    folder = tmp_path_factory.mktemp("mpich")
    shutil.copy(built / "libsortal_mpi.so", folder)
    launcher = [(built / "mpiexec").resolve(), "-launcher", "fork", "-hosts", "localhost", "-n", 2]
    command = [*launcher, shutil.copy(program, folder), "fit"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return lambda *args: subprocess.Popen(list(map(str, [*command, *args])), text=True, **pipes)


def ending(job):
    try:
        error = job.communicate(timeout=120)[1]
    finally:
        job.terminate()
    return job.returncode, error


def test_a_good_run_ends_with_0_and_the_labels_of_one_process(mpiexec, fit, planted, tmp_path):
    status, error = ending(mpiexec(planted.csv, *QUICK, "-o", tmp_path))
    assert status == 0, error
    assert (tmp_path / "labels.csv").read_bytes() == (fit(planted.csv, *QUICK[:4]).folder / "labels.csv").read_bytes()


def test_a_bad_row_on_the_last_process_ends_with_2(mpiexec, planted, tmp_path):
    (tmp_path / "bad.csv").write_text(planted.csv.read_text() + "x," * 40 + "\nx\n")
    status, error = ending(mpiexec(tmp_path / "bad.csv", *QUICK))
    assert (status, error.count("sortal: error")) == (2, 1), error


def test_an_error_of_the_first_process_alone_ends_with_2(mpiexec, planted, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    status, error = ending(mpiexec(planted.csv, *QUICK, "-o", tmp_path))
    assert (status, error.count("sortal: error")) == (2, 1), error


def test_a_run_that_is_asked_to_stop_ends_with_75(mpiexec, plant, tmp_path):
    hard = plant("survey", rows=3000, classes=8, categorical=14).csv
    job = mpiexec(hard, "--effort", "thorough", *QUICK[2:], "--progress", "json", "-o", tmp_path)
    next(line for line in job.stderr if '"progress"' in line)
    job.send_signal(signal.SIGUSR1)
    status, error = ending(job)
    assert status == 75, error
