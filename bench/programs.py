"""Run Sortal or a peer on a table, and return one kind of result for all of them."""

import json
import os
import platform
import sys
import tempfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd

from bench.process import ROOT, Command, Usage, measure

SORTAL = Path(os.environ.get("SORTAL", ROOT / "build" / "sortal"))
RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
READ_CSV = "read_csv"
PEERS: dict[str, Command] = {
    "AutoClass": [sys.executable, "-m", "bench.peers.autoclass"],
    "poLCA": [RSCRIPT, ROOT / "bench/peers/polca.R"],
    "Rmixmod": [RSCRIPT, ROOT / "bench/peers/rmixmod.R"],
    "StepMix": [sys.executable, "-m", "bench.peers.step_mix"],
    "GaussianMixture": [sys.executable, "-m", "bench.peers.scikit_learn", "--model", "mixture"],
    "KMeans": [sys.executable, "-m", "bench.peers.scikit_learn", "--model", "kmeans"],
}


@dataclass(frozen=True)
class Result:
    """A capped run has only its usage."""

    usage: Usage  # Of the whole process.
    search_seconds: float = float("nan")  # Without reading, recoding and writing.
    k: int | None = None
    labels: np.ndarray | None = None


def run_sortal(csv: Path, options: Command, threads: int, cap: float | None = None, launcher: Command = ()) -> Result:
    with tempfile.TemporaryDirectory() as name:
        out = Path(name) / "out"
        usage = measure([*launcher, SORTAL, "fit", csv, "-o", out, "--threads", threads, *options], threads, cap)
        if usage.capped:
            return Result(usage)
        summary = json.loads((out / "summary.json").read_text())
        labels = pd.read_csv(out / "labels.csv", usecols=["class"])["class"].to_numpy()
        return Result(usage, summary["seconds"]["search"], summary["k"], labels)


def run_peer(peer: str, csv: Path, options: Command, threads: int, cap: float | None = None) -> Result:
    with tempfile.TemporaryDirectory() as name:
        labels = Path(name) / "labels"
        usage = measure([*PEERS[peer], csv, labels, *options], threads, cap)
        if usage.capped:
            return Result(usage)
        said = json.loads(usage.stdout.splitlines()[-1])
        return Result(usage, said["fit_seconds"], said["k"], np.loadtxt(labels, dtype=int))


def run_read_csv(csv: Path, threads: int, repeats: int, reader: str = "pandas") -> Result:
    usage = measure(
        [sys.executable, "-m", "bench.peers.read_csv", csv, "--repeats", repeats, "--reader", reader], threads
    )
    return Result(usage, json.loads(usage.stdout)["fit_seconds"])


def told_k(k: int) -> Command:
    """The options that give a peer the number of classes, and one start."""
    return ["--kmin", k, "--kmax", k, "--starts", 1]


def describe_machine(threads: int) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    wanted = {"pandas", "pyarrow", "scikit-learn", "stepmix"}
    versions = sorted(f"{found.name} {found.version}" for found in metadata.distributions() if found.name in wanted)
    if "OPENBLAS_CORETYPE" in os.environ:
        versions.append("OPENBLAS_CORETYPE is set, which may slow the peers")
    return "; ".join([f"{threads} threads of {models[0] if models else platform.machine()}", *versions])
