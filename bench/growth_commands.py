"""A case for each command of `sortal`: its arguments, and a check of its answer."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bench.growth_tables import RESAMPLES, STARTS, Inputs, asked_rows, expect
from bench.process import Command, Usage, measure
from bench.programs import SORTAL


@dataclass(frozen=True)
class Run:
    """What a command left behind."""

    inputs: Inputs
    out: Path  # The file or folder that it was told to write.
    stdout: str

    def json(self) -> Any:
        return json.loads(self.stdout)

    def table(self) -> pa.Table:
        path = self.out / "labels.csv" if self.out.is_dir() else self.out
        return pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True))


def has_planted_classes(run: Run) -> None:
    run.inputs.check_labels(np.asarray(run.table()["class"]))


def has_planted_count(run: Run) -> None:
    has_planted_classes(run)
    run.inputs.check_classes(json.loads((run.out / "summary.json").read_text())["k"])


def has_every_row(run: Run) -> None:
    expect(len(run.table()) == run.inputs.family.rows, "rows are missing")


def has_every_cell(run: Run) -> None:
    has_every_row(run)
    expect(not any(column.null_count for column in run.table().columns), "cells are missing")


def beats_one_class(score: dict[str, Any]) -> None:
    expect(score["bits"]["total"] < score["one_class_bits"], "the classes save nothing")


def merges_every_class(run: Run) -> None:
    expect(len(run.json()["merges"]) == len(run.json()["classes"]) - 1, "merges are missing")


def sums_to_one(shares: list[float]) -> None:
    expect(abs(sum(shares) - 1) < 1e-6, "the shares do not sum to 1")


@dataclass(frozen=True)
class CommandCase:
    arguments: str  # {model} is the folder of a fit, {second} that of another seed, and {out} is to be written.
    check: Callable[[Run], None]


COMMANDS = {
    "fit": CommandCase("{table} -o {model}", has_planted_count),
    "learn": CommandCase("{folder}/labelled.csv --class label -o {out}", has_planted_classes),
    "update": CommandCase("{model} {table} -o {out}", has_planted_count),
    "score": CommandCase("{table} {labels}", lambda run: beats_one_class(run.json())),
    "odds": CommandCase("{table} {labels} {model}/labels.csv", lambda run: beats_one_class(run.json()["second"])),
    "combine": CommandCase("{model} {second} -o {out}", has_planted_count),
    "predict": CommandCase("{model} {table} -o {out}", has_planted_classes),
    "predict --surprises 3": CommandCase("{model} {table} -o {out}", has_planted_classes),
    "ask": CommandCase("{model} {column} --json", lambda run: sums_to_one([*run.json()["memberships"].values()])),
    "ask --data": CommandCase(
        "{folder}/asked.csv {model} {column} -o {out}",
        lambda run: expect(len(run.table()) == asked_rows(run.inputs.family), "rows are missing"),
    ),
    "impute": CommandCase("{model} {table} -o {out}", has_every_cell),
    "impute --draw": CommandCase("{model} {table} -o {out}", has_every_cell),
    "sample": CommandCase("{model} --rows {rows} -o {out}", has_every_row),
    "tree": CommandCase("{model} --json", merges_every_class),
    "hierarchy": CommandCase("{model} --json", lambda run: expect(not run.json(), "it groups unrelated classes")),
    "criteria": CommandCase(
        f"{{table}} --range {{classes}} --starts {STARTS} --effort quick --json",
        lambda run: run.inputs.check_entropy(run.json()[0]["entropy"]),
    ),
    "bootstrap": CommandCase(
        f"{{model}} {{table}} --resamples {RESAMPLES} -o {{out}}",
        lambda run: run.inputs.check_intervals(run.table().to_pandas()),
    ),
    "inspect": CommandCase(
        "{table} --json", lambda run: expect(run.json()["rows"] == run.inputs.family.rows, "rows are missing")
    ),
    "bench": CommandCase(
        "{table} --strategies auto --seeds 1 --work-limit 1e8 --json",
        lambda run: expect(run.json()["standings"][0]["median_k"] > 1, "it finds no classes"),
    ),
    "decide": CommandCase(
        "{model} {table} --utilities {folder}/utilities.csv --costs {folder}/costs.csv -o {out}", has_planted_classes
    ),
    "facts": CommandCase(
        "{folder}/table.facts --rows thing -o {out}",
        lambda run: expect(len(run.table()) == run.inputs.rows_with_facts, "rows are missing"),
    ),
}


def commands_without_case() -> set[str]:
    listed = re.findall(r"^  (\w+)  ", measure([SORTAL, "--help"], 1).stdout, re.MULTILINE)
    expect("fit" in listed, "the list of commands was not understood")
    return set(listed) - {name.split()[0] for name in COMMANDS}


class CommandTimer:
    """Runs commands on one table. `fit` must come first, since the others use its model."""

    def __init__(self, inputs: Inputs, scratch: Path, threads: int, cap: float) -> None:
        self.inputs, self.scratch, self.threads, self.cap = inputs, scratch, threads, cap

    def time(self, name: str) -> tuple[Usage, Callable[[], None]]:
        """Return what the command used, and a function that checks its answer."""
        case = COMMANDS[name]
        out = self.scratch / ("model" if name == "fit" else name)
        if "{second}" in case.arguments:
            self._run("fit {table} --seed 2 -o {second}", out)
        usage = self._run(f"{name} {case.arguments}", out)
        return usage, lambda: case.check(Run(self.inputs, out, usage.stdout))

    def _run(self, line: str, out: Path) -> Usage:
        places = {
            "folder": self.inputs.folder,
            "table": self.inputs.csv,
            "labels": self.inputs.csv.with_suffix(".labels"),
            "column": self.inputs.last_column,
            "rows": self.inputs.family.rows,
            "classes": self.inputs.family.classes,
            "model": self.scratch / "model",
            "second": self.scratch / "second",
            "out": out,
        }
        words: Command = [word.format(**places) for word in line.split()]
        return measure([SORTAL, *words, "--quiet", "--threads", self.threads], self.threads, self.cap)
