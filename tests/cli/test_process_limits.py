"""Runs under the limits and the launchers of a shared machine."""

import os
import resource
import subprocess

import pytest

from conftest import MPI_SETTINGS, ROOT

ONE_THREAD_ONLY = """
#include <mpi.h>
int MPI_Init_thread(int* count, char*** words, int required, int* provided) {
  return PMPI_Init_thread(count, words, MPI_THREAD_SINGLE, provided);
}
"""


@pytest.mark.parametrize(
    ("limit", "megabytes", "env"),
    [
        (resource.RLIMIT_AS, 1000, {}),
        (resource.RLIMIT_AS, 300, {}),
        (resource.RLIMIT_DATA, 300, {}),
        (resource.RLIMIT_AS, 4000, {"OMP_STACKSIZE": "1G"}),
    ],
)
def test_a_limit_on_memory_gives_fewer_threads_and_the_same_result(fit, program, planted, limit, megabytes, env):
    if b"__asan_init" in (code := program.read_bytes()) or b"__tsan_init" in code:
        pytest.skip("a sanitizer reserves more address space than any limit")
    size = megabytes << 20
    run = fit(planted.csv, "--threads", 64, env=env, preexec_fn=lambda: resource.setrlimit(limit, (size, size)))
    assert "of the 64 threads" in run.stderr and run.summary["threads"] < 64
    assert run.labels.equals(fit(planted.csv, "--threads", 1).labels)


def test_an_mpi_without_threads_gets_one_in_each_process(program, planted, tmp_path):
    if b"__asan_init" in program.read_bytes():
        pytest.skip("the sanitizer must be the first library to load")
    shim = tmp_path / "single.so"
    subprocess.run(["mpicc", "-shared", "-fPIC", "-xc", "-", "-o", shim], input=ONE_THREAD_ONLY, text=True, check=True)
    words = ["mpirun", "-n", "2", "env", f"LD_PRELOAD={shim}", program, "fit", planted.csv, "--mpi", "rows"]
    words += ["--threads", "2", "-o", tmp_path / "out"]
    done = subprocess.run(words, env=os.environ | MPI_SETTINGS, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and done.stderr.count("does not allow threads") == 1
    assert '"threads": 1,' in (tmp_path / "out" / "summary.json").read_text()


@pytest.mark.parametrize("script", ["one_node", "several_nodes"])
@pytest.mark.parametrize(("status", "attempts"), [(0, 1), (2, 1), (75, 10)])
def test_a_slurm_example_is_queued_again_only_so_often(tmp_path, script, status, attempts):
    for name, body in {"srun": f"exit {status}", "scontrol": 'echo "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    job = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SLURM_JOB_ID": "7"}
    words = ["bash", ROOT / "examples" / "slurm" / f"{script}.sbatch", "a", "b"]
    for attempt in range(1, 30):
        done = subprocess.run(words, env=job, capture_output=True, text=True)
        assert done.returncode == status
        if done.stdout != "requeue 7\n":
            break
        job["SLURM_RESTART_COUNT"] = str(attempt)
    assert attempt == attempts
