"""Fits with covariates and outcomes: their speed beside poLCA and StepMix, and the coverage of their intervals."""

import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench import surveys
from bench.process import ROOT, Command, measure
from bench.programs import RSCRIPT, SORTAL
from bench.speed_targets import faster
from bench.trial import Trial, Verdict

PEERS: dict[str, Command] = {
    "poLCA": [RSCRIPT, ROOT / "bench/peers/polca_covariates.R"],
    "StepMix": [sys.executable, "-m", "bench.peers.step_mix_covariates"],
}
WITHOUT_OUTCOMES = ["--classes", "3", "--covariates", "x,group", "--ignore", "score,passed"]
COVERAGE_TABLES = 400
COVERAGE_ROWS = 2000


def fitted(trial: Trial, csv: Path, options: Command) -> tuple[dict[str, Any], float]:
    """The summary, and the seconds of the whole process."""
    out = csv.with_name("out")
    usage = measure([SORTAL, "fit", csv, "-o", out, "--overwrite", *options], trial.args.threads)
    return json.loads((out / "summary.json").read_text()), usage.seconds


def written(trial: Trial, folder: str, rows: int, weighted: bool = False, number: int = 0) -> Path:
    csv = Path(folder) / "survey.csv"
    surveys.draw_survey(np.random.default_rng([trial.seed, number]), rows, weighted).to_csv(csv, index=False)
    return csv


def peers_target(trial: Trial) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        csv = written(trial, folder, round(100_000 * trial.args.scale))
        runs = [fitted(trial, csv, WITHOUT_OUTCOMES)[0] for _ in range(trial.args.repeats)]
        ours = float(np.median([run["seconds"]["search"] for run in runs]))
        for peer, command in ({} if trial.args.no_peers else PEERS).items():
            said = json.loads(measure([*command, csv, 3, "x", "group"], trial.args.threads).stdout.splitlines()[-1])
            yield faster(f"{peer} / search", ours, said["fit_seconds"], 20)
            lead = runs[0]["log_likelihood"] - said["log_likelihood"]
            yield Verdict(f"log-likelihood less {peer}'s", f"{lead:.4f}", ">= -0.01", lead >= -0.01)
        yield Verdict("search", f"{ours:.3f} s")


def million_target(weighted: bool, trial: Trial) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        csv = written(trial, folder, round(1_000_000 * trial.args.scale), weighted)
        _, seconds = fitted(trial, csv, [*surveys.OPTIONS, *(["--weights", "weight"] if weighted else [])])
        yield Verdict("whole, with outcomes", f"{seconds:.2f} s", "<= 5 s", seconds <= 5)


def coverage_target(weighted: bool, trial: Trial) -> Iterator[Verdict]:
    held: dict[str, list[bool]] = defaultdict(list)
    options = [*surveys.OPTIONS, "--starts", 4, "--effort", "quick", *(["--weights", "weight"] if weighted else [])]
    with tempfile.TemporaryDirectory() as folder:
        for number in range(round(COVERAGE_TABLES * trial.args.scale)):
            summary, _ = fitted(trial, written(trial, folder, COVERAGE_ROWS, weighted, number), options)
            for kind, holds in surveys.intervals_hold(summary):
                held[kind].append(holds)
    for kind, all_held in held.items():
        share = float(np.mean(all_held))
        yield Verdict(kind, f"{share:.1%} of {len(all_held):,}", "93% to 97%", 0.93 <= share <= 0.97)


LATENT_CLASS_TARGETS: dict[str, Callable[[Trial], Iterator[Verdict]]] = {
    "covariates-peers": peers_target,
    "covariates-1m": partial(million_target, False),
    "covariates-1m-weighted": partial(million_target, True),
    "coverage": partial(coverage_target, False),
    "coverage-weighted": partial(coverage_target, True),
}
