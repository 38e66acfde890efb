"""The targets on real tables: speed beside version 0.1.0, and answers that a person can use."""

import io
import json
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from bench.process import Command, measure
from bench.programs import SORTAL
from bench.speed_targets import faster
from bench.trial import Trial, Verdict

FOLDERS = {"telco": "surveys/", "diamonds": "surveys/", "bfi": "surveys/", "nonvoters": "surveys/", "flow": "fields/"}
ITEMS = {"bfi": r"^[ACENO]\d$", "nonvoters": r"^Q\d"}
MAY_BE_A_CONTINUUM = ("bfi", "diamonds")


class Workspace:
    """A real table, and a temporary folder in which to fit it."""

    def __init__(self, trial: Trial, name: str, folder: str) -> None:
        self.trial, self.folder, self.out = trial, Path(folder), Path(folder) / "out"
        path = trial.real(FOLDERS.get(name, "") + name).csv
        self.cells = pd.read_csv(path, dtype=str, keep_default_na=False).filter(regex=ITEMS.get(name, "."))
        self.csv = self.save("table", self.cells)

    def save(self, name: str, cells: pd.DataFrame) -> Path:
        cells.to_csv(path := self.folder / f"{name}.csv", index=False)
        return path

    def run(self, command: Command) -> str:
        return measure(command, self.trial.args.threads).stdout

    def fit(self, csv: Path, options: Command = (), program: Path = SORTAL, seed: int = 0) -> float:
        """Returns the seconds of the whole process."""
        command = [program, "fit", csv, "-o", self.out, "--overwrite", "--seed", self.trial.seed + 1 + seed, *options]
        return measure(command, self.trial.args.threads).seconds

    def summary(self) -> dict[str, Any]:
        return dict(json.loads((self.out / "summary.json").read_text()))

    def classes(self) -> pd.Series:
        return pd.read_csv(self.out / "labels.csv")["class"]

    def bits_saved(self, labels: pd.Series) -> float:
        np.savetxt(self.folder / "labels", labels, fmt="%d")
        score = json.loads(self.run([SORTAL, "score", self.csv, self.folder / "labels"]))
        return float(score["one_class_bits"] - score["bits"]["total"])


def baseline_target(name: str, trial: Trial) -> Iterator[Verdict]:
    if trial.args.baseline is None:
        raise FileNotFoundError("name a build of version 0.1.0 with --baseline")
    programs = (SORTAL, trial.args.baseline)
    with tempfile.TemporaryDirectory() as folder:
        work = Workspace(trial, name, folder)
        times = [[work.fit(work.csv, program=one) for one in programs] for _ in range(trial.args.repeats)]
        ours, theirs = (statistics.median(each) for each in zip(*times, strict=True))
        yield faster("baseline / whole", ours, theirs, 2)
        held = np.random.default_rng(trial.seed).random(len(work.cells)) < 0.1
        train, test = work.save("train", work.cells[~held]), work.save("test", work.cells[held])
        nats = []
        for program in programs:
            work.fit(train, program=program)
            nats.append(
                pd.read_csv(io.StringIO(work.run([program, "predict", work.out, test])))["log_likelihood"].mean()
            )
        yield Verdict("held-out log-likelihood", f"{nats[0]:.3f}", f">= {nats[1]:.3f}", bool(nats[0] >= nats[1]))


def usable_target(name: str, trial: Trial) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        work = Workspace(trial, name, folder)
        labels, counts = [], []
        for seed in range(3):
            work.fit(work.csv, seed=seed)
            labels.append(work.classes())
            counts.append(sum(not one["odd"] for one in work.summary()["classes"]))
        fewest = 1 if name in MAY_BE_A_CONTINUUM else 2
        met = fewest <= min(counts) and max(counts) <= 10
        yield Verdict("classes, without odd rows", ", ".join(map(str, counts)), f"{fewest} to 10", met)
        agreement = statistics.mean(adjusted_rand_score(*pair) for pair in combinations(labels, 2))
        yield Verdict("ARI between seeds", f"{agreement:.2f}", ">= 0.85", agreement >= 0.85)
        if counts[0] > 1:
            work.fit(work.csv, ["--classes", counts[0]])
            share = work.bits_saved(labels[0]) / work.bits_saved(work.classes())
            yield Verdict("bits saved / --classes'", f"{share:.2f}", ">= 0.5", share >= 0.5)


def flow_target(trial: Trial) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        work = Workspace(trial, "flow", folder)
        work.fit(work.csv)
        types = np.array((trial.args.data / "fields/flow.labels").read_text().splitlines())
        agreement = adjusted_rand_score(types[types != "?"], work.classes()[types != "?"])
        yield Verdict("ARI with the gated types", f"{agreement:.2f}", ">= 0.9", agreement >= 0.9)


def imputation_target(trial: Trial) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        work = Workspace(trial, "bfi", folder)
        truth = pd.read_csv(work.csv)
        hidden = np.random.default_rng(trial.seed).random(truth.shape) < 0.1
        blanked = work.save("blanked", work.cells.mask(hidden, ""))
        work.fit(blanked)
        filled = pd.read_csv(io.StringIO(work.run([SORTAL, "impute", work.out, blanked])))
        error = float(np.sqrt((((filled - truth) / truth.std()).where(hidden) ** 2).stack().mean()))
        yield Verdict("error / deviation", f"{error:.3f}", "<= 0.84", round(error, 2) <= 0.84)


Target = Callable[[Trial], Iterator[Verdict]]
BASELINE_TARGETS: dict[str, Target] = {
    f"{name}-baseline": partial(baseline_target, name)
    for name in ("adult", "connect4", "kddcup99", "diamonds", "flow", "telco")
}
ANSWER_TARGETS: dict[str, Target] = {
    **{f"{name}-classes": partial(usable_target, name) for name in ("adult", "telco", "diamonds", "bfi", "nonvoters")},
    "flow-classes": flow_target,
    "bfi-imputed": imputation_target,
}
