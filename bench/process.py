"""Run a program, and measure its time and memory."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIMED_OUT = 124  # The exit status of timeout(1).

Command = Sequence[object]


class RunFailed(Exception):
    """The message is the last line that the program wrote on standard error."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str
    capped: bool


def confine_to(threads: int) -> None:
    """Keep this process and its children on that many cores, since not every peer has a setting for threads."""
    cores = sorted(os.sched_getaffinity(0))
    if not 1 <= threads <= len(cores):
        raise SystemExit(f"--threads takes 1 to {len(cores)} on this machine")
    os.sched_setaffinity(0, cores[:threads])


def measure(command: Command, threads: int, cap: float | None = None) -> Usage:
    """Run the command to its end, or for `cap` seconds."""
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
    stopper = ["timeout", "--foreground", cap] if cap else []
    with tempfile.NamedTemporaryFile("r") as log:
        # A child of this process would report our own peak memory if that were higher. A child of time(1) does not.
        words = ["/usr/bin/time", "--quiet", "--format=%U %S %M", f"--output={log.name}", *stopper, *command]
        environment = {**os.environ, **limits, "PYTHONPATH": str(ROOT)}
        began = time.perf_counter()
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, env=environment)
        seconds = time.perf_counter() - began
        user, system, peak_kb = map(float, log.read().split())
    capped = cap is not None and done.returncode == TIMED_OUT
    if done.returncode != 0 and not capped:
        lines = [line for line in done.stderr.splitlines() if line.strip() and line != "Execution halted"]
        raise RunFailed(lines[-1] if lines else f"exit status {done.returncode}")
    return Usage(seconds, user + system, peak_kb * 1024 / 1e6, done.stdout, capped)


def peak_unmapped_mb(command: Command) -> float:
    """Return the command's peak memory without the pages of mapped files, sampled every 2 ms."""
    peak_kb = 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            lines = Path(f"/proc/{child.pid}/status").read_text().splitlines()
            own_kb = sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "RssShmem")))
            peak_kb = max(peak_kb, own_kb)
            time.sleep(0.002)
    if child.returncode != 0:
        raise RunFailed(f"exit status {child.returncode}")
    return peak_kb * 1024 / 1e6
