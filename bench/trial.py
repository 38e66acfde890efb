"""The measurements that the targets are made of. Each is taken once in a run, however many targets use it."""

import argparse
import statistics
from dataclasses import dataclass, replace

from bench.plant import FAMILIES
from bench.process import measure
from bench.programs import SORTAL, Result, run_peer, run_read_csv, run_sortal, told_k
from bench.tables import Table, nearby, planted_table, real_table


@dataclass(frozen=True)
class Verdict:
    what: str
    measured: str
    wanted: str = ""
    met: bool | None = None  # None for a figure that has no target.


class Trial:
    """Measurements under one seed, which picks the planted tables and starts the searches."""

    def __init__(self, args: argparse.Namespace, seed: int) -> None:
        self.args = args
        self.seed = seed
        self._fits: dict[tuple[Table, int], Result] = {}

    def planted(self, name: str, times_rows: int = 1) -> Table:
        family = nearby(FAMILIES[name], self.seed) if self.args.nearby else FAMILIES[name]
        family = replace(family, rows=round(family.rows * times_rows * self.args.scale))
        return planted_table(name, family, self.seed, self.args.cache)

    def real(self, name: str) -> Table:
        return real_table(self.args.data, name, self.args.cache)

    def fit(self, table: Table, threads: int | None = None) -> Result:
        """Sortal at its default settings: the run with the median time."""
        key = (table, threads or self.args.threads)
        if key not in self._fits:
            runs = [run_sortal(table.csv, ["--seed", self.seed + 1], key[1]) for _ in range(self.args.repeats)]
            self._fits[key] = sorted(runs, key=lambda run: run.usage.seconds)[len(runs) // 2]
        return self._fits[key]

    def read_csv_seconds(self, table: Table, reader: str) -> float:
        return run_read_csv(table.csv, self.args.threads, self.args.repeats, reader).search_seconds

    def peer_seconds(self, peer: str, table: Table, threads: int | None = None) -> float:
        assert table.family is not None
        options = [*told_k(table.family.classes), "--seed", self.seed]
        return run_peer(peer, table.csv, options, threads or self.args.threads).search_seconds

    def version_seconds(self) -> float:
        return statistics.median(measure([SORTAL, "--version"], 1).seconds for _ in range(self.args.repeats))
