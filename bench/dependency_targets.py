"""The targets for dependent columns: held-out likelihood, and the speed of the search with a full covariance."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from bench.process import measure
from bench.programs import SORTAL, run_peer, told_k
from bench.quality_tables import generated_table
from bench.speed_targets import faster
from bench.tables import Table
from bench.trial import Trial, Verdict

# Nats a test row, from table 1 of Rooshenas and Lowd (ICML 2014): the mixture of trees, and the best of any model.
PUBLISHED = {"nltcs": (-6.01, -6.00), "plants": (-12.95, -12.54), "jester": (-53.08, -52.86), "dna": (-85.14, -80.03)}
SETTINGS = {
    "default": [],
    "tree": ["--dependencies", "tree"],
    "maxent": ["--dependencies", "maxent"],
    "maxent, average of 4": ["--dependencies", "maxent", "--effort", "quick", "--average", "4"],
}
MOST_SECONDS = 30


def likelihood_target(name: str, trial: Trial) -> Iterator[Verdict]:
    """The test split is only ever predicted."""
    train, test = (trial.real(f"{name}.{split}").csv for split in ("train", "test"))
    trees, best = PUBLISHED[name]
    for setting, options in SETTINGS.items():
        with tempfile.TemporaryDirectory() as folder:
            out, threads = Path(folder), trial.args.threads
            fit = [SORTAL, "fit", train, "-o", out, "--seed", trial.seed + 1, "--threads", threads]
            seconds = measure([*fit, *options], threads).seconds
            model = out / ("averaged.json" if "--average" in options else "model.json")
            measure([SORTAL, "predict", model, test, "-o", out / "test.csv"], threads)
            nats = float(pd.read_csv(out / "test.csv")["log_likelihood"].mean())
            classes = json.loads((out / "summary.json").read_text())["k"]
        met = round(nats, 2) >= trees and seconds <= MOST_SECONDS
        measured = f"{nats:.3f} (K={classes}, {seconds:.1f} s)"
        yield Verdict(setting, measured, f">= {trees}", met) if options else Verdict(setting, measured)
    yield Verdict("best published", str(best))


def plant_correlated(rows: int, columns: int, classes: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=rows)
    cells = rng.normal(size=(rows, columns))
    for k in range(classes):
        mixing = rng.normal(size=(columns, columns)) / columns**0.5 + 0.3 * np.eye(columns)
        cells[labels == k] = cells[labels == k] @ mixing + rng.normal(0, 1.5, columns)
    return cells.round(4), labels


def covariance_target(trial: Trial) -> Iterator[Verdict]:
    classes = 20
    cells, labels = plant_correlated(int(1_000_000 * trial.args.scale), 16, classes, trial.seed)
    with tempfile.TemporaryDirectory() as folder:
        table, out = Path(folder) / "table.csv", Path(folder) / "out"
        pyarrow.csv.write_csv(pa.table({f"x{j}": column for j, column in enumerate(cells.T)}), table)
        measure([SORTAL, "fit", table, "-o", out, "--threads", trial.args.threads], trial.args.threads)
        summary = json.loads((out / "summary.json").read_text())
        ari = adjusted_rand_score(labels, pd.read_csv(out / "labels.csv")["class"])
    yield Verdict("K", f"{summary['k']} (ARI {ari:.4f})", str(classes), summary["k"] == classes)
    if not trial.args.no_peers:
        start = time.perf_counter()
        found = GaussianMixture(classes, covariance_type="full", random_state=trial.seed).fit_predict(cells)
        yield faster("GaussianMixture / search", summary["seconds"]["search"], time.perf_counter() - start, 5)
        yield Verdict("its ARI", f"{adjusted_rand_score(labels, found):.4f}")


def wide_covariance_target(name: str, trial: Trial) -> Iterator[Verdict]:
    drawn = generated_table(name, trial.seed + 1, trial.args.scale, trial.args.cache)
    table = Table(name, drawn.csv)
    classes, fit = len(set(drawn.labels.read_text().split())), trial.fit(table)
    yield Verdict("K", str(fit.k), str(classes), fit.k == classes)
    if not trial.args.no_peers:
        peer = run_peer("GaussianMixture", table.csv, [*told_k(classes), "--covariance", "full"], trial.args.threads)
        yield faster("GaussianMixture / search", fit.search_seconds, peer.search_seconds, 2)


DEPENDENCY_TARGETS: dict[str, Callable[[Trial], Iterator[Verdict]]] = {
    **{f"{name}-likelihood": partial(likelihood_target, name) for name in PUBLISHED},
    "covariance": covariance_target,
    **{name: partial(wide_covariance_target, name) for name in ("factors100", "factors300", "embedding")},
}
