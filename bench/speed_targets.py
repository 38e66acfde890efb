"""The speed targets. Sortal runs at its default settings and is not told K."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score

from bench.plant import FAMILIES
from bench.process import RunFailed, measure, peak_unmapped_mb
from bench.programs import SORTAL
from bench.tables import Table
from bench.trial import Trial, Verdict

ARI_SLACK = 0.005  # An ARI this close to the true model's also meets its target.
LEAST_RARE_OVERLAP = 0.8  # Rows in both a small planted class and the class found, over rows in either.
KERNEL_SPEEDUPS = {"AVX3": 70, "AVX2": 35}


def right_classes(trial: Trial, table: Table, least_ari: float | None = None) -> Iterator[Verdict]:
    assert table.family is not None
    fit = trial.fit(table)
    yield Verdict("K", str(fit.k), str(table.family.classes), fit.k == table.family.classes)
    if least_ari is not None:
        ari = adjusted_rand_score(table.true_labels(), fit.labels)
        least = min(least_ari, table.best_ari - ARI_SLACK)
        yield Verdict("ARI", f"{ari:.4f}", f">= {least:.4f}", bool(ari >= least))


def rare_classes(trial: Trial, table: Table) -> Verdict:
    truth, labels = table.true_labels(), trial.fit(table).labels
    assert table.family is not None and truth is not None and labels is not None
    found = 0
    for rare in np.argsort(np.bincount(truth))[: table.family.rare]:
        planted = truth == rare
        match = labels == np.bincount(labels[planted]).argmax()
        found += int((planted & match).sum() >= LEAST_RARE_OVERLAP * (planted | match).sum())
    return Verdict("small classes found", str(found), str(table.family.rare), found == table.family.rare)


def within(what: str, ours: float, theirs: float, factor: float, unit: str = "s") -> Verdict:
    measured = f"{ours / theirs:.2f} ({ours:.3g} {unit}, {theirs:.3g} {unit})"
    return Verdict(what, measured, f"<= {factor:g}", ours <= factor * theirs)


def faster(what: str, ours: float, theirs: float, factor: float) -> Verdict:
    return Verdict(
        what, f"{theirs / ours:.2f} ({theirs:.3f} s, {ours:.3f} s)", f">= {factor:g}", theirs >= factor * ours
    )


def beside_reader(trial: Trial, table: Table, reader: str, factor: float) -> Verdict:
    return within(f"whole / {reader}", trial.fit(table).usage.seconds, trial.read_csv_seconds(table, reader), factor)


def beside_peer(trial: Trial, table: Table, peer: str, factor: float, threads: int | None = None) -> Verdict:
    ours = trial.fit(table, threads).search_seconds
    return faster(f"{peer} / search", ours, trial.peer_seconds(peer, table, threads), factor)


def planted_target(
    name: str, trial: Trial, ari: float | None, pandas: float = 0, pyarrow: float = 0, **peers: float
) -> Iterator[Verdict]:
    table = trial.planted(name)
    yield from right_classes(trial, table, ari)
    if FAMILIES[name].rare:
        yield rare_classes(trial, table)
    for reader, factor in {"pandas": pandas, "pyarrow": pyarrow}.items():
        if factor:
            yield beside_reader(trial, table, reader, factor)
    for peer, factor in peers.items():
        if not trial.args.no_peers:
            yield beside_peer(trial, table, peer, factor)
    yield Verdict("search, peak memory", "{0.search_seconds:.3f} s, {0.usage.peak_mb:.0f} MB".format(trial.fit(table)))


def stepmix_target(trial: Trial) -> Iterator[Verdict]:
    if not trial.args.no_peers:
        yield beside_peer(trial, trial.planted("survey"), "StepMix", 100, threads=1)


def awkward_target(name: str, trial: Trial) -> Iterator[Verdict]:
    table = trial.planted(name)
    yield from right_classes(trial, table)
    yield within("whole / tall's", trial.fit(table).usage.seconds, trial.fit(trial.planted("tall")).usage.seconds, 1)


def ten_million_target(trial: Trial) -> Iterator[Verdict]:
    table = trial.planted("tall", times_rows=10)
    assert table.family is not None
    yield from right_classes(trial, table, 0.995)
    yield within("whole / tall's", trial.fit(table).usage.seconds, trial.fit(trial.planted("tall")).usage.seconds, 11)
    with tempfile.TemporaryDirectory() as out:
        peak = peak_unmapped_mb([SORTAL, "fit", table.csv, "-o", out, "--threads", trial.args.threads])
    limit = 1.5 * table.family.rows * table.family.categorical / 1e6 + 100
    yield Verdict("peak unmapped memory", f"{peak:.0f} MB", f"<= {limit:.0f} MB", peak <= limit)


def real_target(name: str, limit: float | None, trial: Trial) -> Iterator[Verdict]:
    """Without a limit the table is a tiny one, which should take little longer than starting the program."""
    seconds = trial.fit(trial.real(name)).usage.seconds
    limit = limit or max(0.1, 10 * trial.version_seconds())
    yield Verdict("whole", f"{seconds:.3f} s", f"<= {limit:.3g} s", seconds <= limit)


def kernel_target(trial: Trial) -> Iterator[Verdict]:
    """Reads the rates of benchmarks with names such as score/scalar/K:16/Q:4 and score/AVX2/K:16/Q:4."""
    program = SORTAL.with_name("kernels_bench")
    if not program.exists():
        raise FileNotFoundError(f"{program} is not built")
    usage = measure([program, "--benchmark_format=json", "--benchmark_filter=best_classes/K:16/Q:4/rows:1000000/"], 1)
    rates = {row["name"]: row["items_per_second"] for row in json.loads(usage.stdout or "{}").get("benchmarks", [])}
    best = {
        target: max((rate for name, rate in rates.items() if target in name), default=0)
        for target in ["scalar", *KERNEL_SPEEDUPS]
    }
    if not best["scalar"]:
        raise RunFailed(f"{program.name} has no benchmark with scalar and K:16/Q:4 in its name")
    for target, factor in KERNEL_SPEEDUPS.items():
        if best[target]:
            speedup = best[target] / best["scalar"]
            yield Verdict(f"{target} / scalar", f"{speedup:.0f}", f">= {factor}", speedup >= factor)


def python_target(trial: Trial) -> Iterator[Verdict]:
    table = trial.planted("tall")
    whole = trial.fit(table).usage.seconds
    options = ["--seed", trial.seed + 1, "--repeats", trial.args.repeats]
    usage = measure([sys.executable, "-m", "bench.python_times", table.csv, *options], trial.args.threads)
    times = json.loads(usage.stdout)
    for form, seconds in times["fit"].items():
        yield within(f"{form} / whole", seconds, whole, 1)
    for form, seconds in times["one_row"].items():
        yield Verdict(f"one row of {form}", f"{seconds * 1e3:.2f} ms", "< 1 ms", seconds < 1e-3)


SPEED_TARGETS: dict[str, Callable[[Trial], Iterator[Verdict]]] = {
    "tall": partial(planted_target, "tall", ari=0.995, pandas=0.5, pyarrow=0.5, KMeans=20),
    "rare": partial(planted_target, "rare", ari=None, pandas=0.75),
    "survey": partial(planted_target, "survey", ari=1, KMeans=2),
    "survey-stepmix": stepmix_target,
    "wide": partial(planted_target, "wide", ari=0.995, KMeans=2),
    "many": partial(planted_target, "many", ari=0.99, pandas=2),
    **{name: partial(awkward_target, name) for name in ("codes", "overlap", "needle", "noise")},
    "gauss": partial(planted_target, "gauss", ari=0.99, GaussianMixture=8, KMeans=3),
    "mixed": partial(planted_target, "mixed", ari=0.99, pandas=1),
    "tall-10m": ten_million_target,
    **{name: partial(real_target, name, None) for name in ("zoo", "votes", "carcinoma")},
    **{name: partial(real_target, name, limit) for name, limit in (("connect4", 10), ("adult", 5), ("kddcup99", 15))},
    "kernel": kernel_target,
    "python": python_target,
}
