"""Run Sortal or a peer on a labelled table, and score its classes."""

import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench.agreement import adjusted_rand_index
from bench.process import Command, RunFailed, measure
from bench.quality_tables import LabelledTable

SORTAL = "Sortal"
SWEEP_SECONDS = 8  # A peer that chooses K begins no fit after this time.
SWEEP_CLASSES = 120  # More than any table of the suite has.


@dataclass(frozen=True)
class Method:
    program: str
    told_k: bool

    def __str__(self) -> str:
        return self.program + (", told K" if self.told_k else "")


@dataclass(frozen=True)
class Settings:
    sortal: Path
    sortal_options: Sequence[str]
    threads: int
    cap: float | None


@dataclass(frozen=True)
class Score:
    group: str
    table: str
    method: str
    true_k: int
    best_ari: float | None
    k: int = 0
    parts: int | None = None
    ari: float = 0.0
    cpu_seconds: float = 0.0
    failure: str | None = None


def peer_command(method: Method, table: LabelledTable, true_k: int, labels: Path) -> Command:
    if method.program == "KMeans":
        runner = ["bench.peers.scikit_learn", "--model", "kmeans"]
    elif table.group == "mixed":
        runner = ["bench.peers.step_mix"]
    else:
        runner = ["bench.peers.scikit_learn", "--model", "mixture", "--covariance", "full"]
    least, most = (true_k, true_k) if method.told_k else (1, SWEEP_CLASSES)
    return [
        sys.executable,
        "-m",
        *runner,
        table.csv,
        labels,
        "--kmin",
        least,
        "--kmax",
        most,
        "--seconds",
        SWEEP_SECONDS,
    ]


def sortal_command(method: Method, table: LabelledTable, true_k: int, out: Path, settings: Settings) -> Command:
    told = ["--classes", true_k] if method.told_k else []
    options = ["--quiet", "--threads", settings.threads, *told, *settings.sortal_options]
    return [settings.sortal, "fit", table.csv, "-o", out, *options]


def read_classes(path: Path) -> np.ndarray:
    with path.open(encoding="utf-8") as file:
        column = file.readline().rstrip().split(",").index("class")
        return np.loadtxt(file, dtype=int, delimiter=",", quotechar='"', comments=None, usecols=column, ndmin=1)


def run(method: Method, table: LabelledTable, settings: Settings) -> Score:
    names, truth = np.unique(table.labels.read_text(encoding="utf-8").splitlines(), return_inverse=True)
    blank = Score(table.group, table.name, str(method), len(names), table.best_ari)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        if method.program == SORTAL:
            command = sortal_command(method, table, len(names), out, settings)
        else:
            command = peer_command(method, table, len(names), out)
        try:
            usage = measure(command, settings.threads, settings.cap)
        except RunFailed as error:
            return replace(blank, failure=str(error))
        if usage.capped:
            return replace(blank, cpu_seconds=usage.cpu_seconds, failure=f"stopped after {settings.cap:g} s")
        if method.program == SORTAL:
            said = json.loads((out / "summary.json").read_text(encoding="utf-8"))
            labels, cpu_seconds = read_classes(out / "labels.csv"), usage.cpu_seconds
        else:
            said = json.loads(usage.stdout.splitlines()[-1])
            labels, cpu_seconds = np.loadtxt(out, dtype=int), said["fit_cpu_seconds"]
    ari = adjusted_rand_index(truth, labels)
    return replace(blank, k=said["k"], parts=said.get("parts"), ari=ari, cpu_seconds=cpu_seconds)
