"""The targets for more cores: two threads against one, and two MPI processes against one."""

import json
import os
import shutil
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.process import Command, measure
from bench.programs import SORTAL, Result, run_sortal
from bench.speed_targets import faster, within
from bench.tables import Table
from bench.trial import Trial, Verdict

SIMULATED_GAINS = {16: 12, 64: 30}


def simulated(trial: Trial, table: Table, options: Command = ()) -> Iterator[Verdict]:
    """Timed tasks, replayed on ideal workers."""
    command: Command = [SORTAL, "bench", table.csv, "--seed", trial.seed + 1, "--workers", "2,16,64", "--json"]
    for row in json.loads(measure([*command, *options], 2).stdout)["simulated"][1:]:
        what, gain, wanted = f"simulated on {row['workers']}", row["speed_up"], SIMULATED_GAINS.get(row["workers"])
        yield Verdict(what, f"{gain:.2f}", f">= {wanted}", gain >= wanted) if wanted else Verdict(what, f"{gain:.2f}")


def median_pair(trial: Trial, run: Callable[[int], Result]) -> tuple[Result, Result]:
    """The runs on one core and on two take turns, since a shared machine's speed drifts."""
    pairs = [(run(1), run(2)) for _ in range(trial.args.repeats)]
    return sorted(pairs, key=lambda pair: pair[0].usage.seconds / pair[1].usage.seconds)[len(pairs) // 2]


def same_labels(one: Result, two: Result) -> Verdict:
    assert one.labels is not None and two.labels is not None
    differ = int((one.labels != two.labels).sum())
    return Verdict("labels that differ", str(differ), "0", differ == 0)


def machine_limit(trial: Trial, table: Table, options: Command = ()) -> Verdict:
    """What two cores give to two separate runs. It is below 2 where they share caches, memory or one physical core."""

    def seconds(_: int) -> float:
        return run_sortal(table.csv, ["--seed", trial.seed + 1, *options], 1).usage.seconds

    with ThreadPoolExecutor(2) as pool:
        gains = [seconds(0) * sum(1 / each for each in pool.map(seconds, [0, 1])) for _ in range(trial.args.repeats)]
    return Verdict("two separate runs gain", f"{statistics.median(gains):.2f}")


def threads_target(table_of: Callable[[Trial], Table], options: Command, trial: Trial) -> Iterator[Verdict]:
    table = table_of(trial)
    run = partial(run_sortal, table.csv, ["--seed", trial.seed + 1, *options])
    one, two = median_pair(trial, run)
    yield same_labels(one, two)
    yield faster("one thread / two", two.usage.seconds, one.usage.seconds, 1.8)
    yield machine_limit(trial, table, options)
    crowded = run(64)
    yield same_labels(one, crowded)
    yield within("processor time, 64 / one", crowded.usage.cpu_seconds, one.usage.cpu_seconds, 1.2)
    yield from simulated(trial, table, options)


def by_ranks(trial: Trial, table: Table) -> tuple[Result, Result]:
    if shutil.which("mpirun") is None:
        raise FileNotFoundError("mpirun is not installed")
    launcher: Command = ["mpirun", *(["--allow-run-as-root"] if os.geteuid() == 0 else []), "-n"]
    options = ["--seed", trial.seed + 1, "--mpi", "rows"]
    return median_pair(trial, lambda ranks: run_sortal(table.csv, options, 1, launcher=[*launcher, ranks]))


def large_mpi_target(trial: Trial) -> Iterator[Verdict]:
    """The times include mpirun's. The memory is that of the largest process."""
    table = trial.planted("tall", times_rows=10)
    one, two = by_ranks(trial, table)
    yield same_labels(one, two)
    yield faster("one process / two", two.usage.seconds, one.usage.seconds, 1.7)
    yield within("memory of each / of one", two.usage.peak_mb, one.usage.peak_mb, 0.6, unit="MB")
    yield machine_limit(trial, table)


def real_mpi_target(trial: Trial) -> Iterator[Verdict]:
    one, two = by_ranks(trial, trial.real("adult"))
    yield same_labels(one, two)
    yield faster("search, one process / two", two.search_seconds, one.search_seconds, 1.7)


SCALING_TARGETS: dict[str, Callable[[Trial], Iterator[Verdict]]] = {
    "tall-threads": partial(threads_target, lambda trial: trial.planted("tall"), ()),
    "tall-10m-threads": partial(threads_target, lambda trial: trial.planted("tall", times_rows=10), ()),
    "many-threads": partial(threads_target, lambda trial: trial.planted("many"), ()),
    "adult-threads": partial(threads_target, lambda trial: trial.real("adult"), ()),
    "connect4-threads": partial(threads_target, lambda trial: trial.real("connect4"), ()),
    "plants-threads": partial(threads_target, lambda trial: trial.real("plants.train"), ("--dependencies", "tree")),
    "tall-mpi": large_mpi_target,
    "adult-mpi": real_mpi_target,
}
