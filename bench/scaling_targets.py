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


def simulated(trial: Trial, table: Table) -> Verdict:
    """Timed tasks, replayed on ideal workers."""
    command: Command = [SORTAL, "bench", table.csv, "--seed", trial.seed + 1, "--workers", "2,16,64", "--json"]
    rows = json.loads(measure(command, 2).stdout)["simulated"][1:]
    return Verdict("simulated", ", ".join(f"{row['speed_up']:.1f}x on {row['workers']}" for row in rows))


def median_pair(trial: Trial, run: Callable[[int], Result]) -> tuple[Result, Result]:
    """The runs on one core and on two take turns, since a shared machine's speed drifts."""
    pairs = [(run(1), run(2)) for _ in range(trial.args.repeats)]
    return sorted(pairs, key=lambda pair: pair[0].usage.seconds / pair[1].usage.seconds)[len(pairs) // 2]


def same_labels(one: Result, two: Result) -> Verdict:
    assert one.labels is not None and two.labels is not None
    differ = int((one.labels != two.labels).sum())
    return Verdict("labels that differ", str(differ), "0", differ == 0)


def machine_limit(trial: Trial, table: Table) -> Verdict:
    """What two cores give to two separate runs. It is below 2 where they share caches, memory or one physical core."""

    def seconds(_: int) -> float:
        return run_sortal(table.csv, ["--seed", trial.seed + 1], 1).usage.seconds

    with ThreadPoolExecutor(2) as pool:
        gains = [seconds(0) * sum(1 / each for each in pool.map(seconds, [0, 1])) for _ in range(trial.args.repeats)]
    return Verdict("two separate runs gain", f"{statistics.median(gains):.2f}")


def threads_target(name: str, trial: Trial) -> Iterator[Verdict]:
    table = trial.planted(name)
    one, two = median_pair(trial, partial(run_sortal, table.csv, ["--seed", trial.seed + 1]))
    yield same_labels(one, two)
    yield faster("one thread / two", two.usage.seconds, one.usage.seconds, 1.8)
    yield Verdict("the same, search alone", f"{one.search_seconds / two.search_seconds:.2f}")
    yield machine_limit(trial, table)
    yield simulated(trial, table)


def mpi_target(trial: Trial) -> Iterator[Verdict]:
    """The times include mpirun's. The memory is that of the largest process."""
    if shutil.which("mpirun") is None:
        raise FileNotFoundError("mpirun is not installed")
    table = trial.planted("tall", times_rows=10)
    launcher: Command = ["mpirun", *(["--allow-run-as-root"] if os.geteuid() == 0 else []), "-n"]
    options = ["--seed", trial.seed + 1, "--mpi", "rows"]
    one, two = median_pair(trial, lambda ranks: run_sortal(table.csv, options, 1, launcher=[*launcher, ranks]))
    yield same_labels(one, two)
    yield faster("one process / two", two.usage.seconds, one.usage.seconds, 1.7)
    yield within("memory of each / of one", two.usage.peak_mb, one.usage.peak_mb, 0.6, unit="MB")
    yield machine_limit(trial, table)


SCALING_TARGETS: dict[str, Callable[[Trial], Iterator[Verdict]]] = {
    **{f"{name}-threads": partial(threads_target, name) for name in ("tall", "many")},
    "tall-mpi": mpi_target,
}
