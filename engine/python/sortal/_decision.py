"""Decisions: from a theory or an influence diagram, and from a model of classes."""

import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from sortal import _core
from sortal._messages import assign, warn
from sortal._parameters import seed_of, threads_of
from sortal._tables import Path, Table, existing_paths, listed
from sortal._values import name_of

Nodes = str | Iterable[str] | None


def settings(values: Mapping[str, Any] | None) -> list[str]:
    """NODE=VALUE, or NODE=VALUE:PROBABILITY for a pair."""
    return [f"{node}={':'.join(map(name_of, listed(value)))}" for node, value in (values or {}).items()]


class Decision:
    """Solves a theory, whole or as examples select it, or a diagram in BIFXML, as `sortal decide` does, and learns.

    The keywords are that command's options. `beliefs` maps a hypothesis to a value, or to a pair of a value and its
    probability. `truth` and `given` map nodes to values. `limits` may set "steps", "cells", "states" and "situations".
    """

    def __init__(
        self,
        path: Path,
        examples: Path | Sequence[Path] | None = None,
        *,
        reports: Path | None = None,
        look_ahead: bool = False,
        stages: int | None = None,
        beliefs: Mapping[str, Any] | None = None,
        without: Nodes = None,
        hypotheses: Nodes = None,
        seen_at_end: Nodes = None,
        tree: bool = False,
        information: bool = False,
        sensitivity: bool = False,
        thresholds: bool = False,
        why: Nodes = None,
        given: Mapping[str, Any] | None = None,
        simulate: int | None = None,
        truth: Mapping[str, Any] | None = None,
        limits: Mapping[str, int] | None = None,
        random_state: int = 1,
        n_jobs: int | None = None,
    ) -> None:
        if stages is not None and stages < 1:
            raise _core.UsageError(f"`stages` is a number from 1 up, not {stages}")
        options = _core.DecideOptions()
        [options.path] = existing_paths(path)
        options.examples = existing_paths(examples)
        options.reports = "".join(existing_paths(reports))
        options.beliefs, options.given, options.truth = map(settings, (beliefs, given, truth))
        options.without, options.hypotheses = listed(without), listed(hypotheses)
        options.seen_at_end, options.why = listed(seen_at_end), listed(why)
        options.look_ahead, options.tree = look_ahead, tree
        options.information, options.sensitivity, options.thresholds = information, sensitivity, thresholds
        options.threads = threads_of(n_jobs) or _core.available_threads()
        assign(options, {"stages": stages, "runs": simulate, "seed": seed_of(random_state)})
        assign(options.limits, limits or {})
        self._session = _core.Session(options)
        warn(self._session.warnings())

    def summary(self) -> dict[str, Any]:
        """The answer of `sortal decide --json`, at the present belief: expected_utility, policy and the rest."""
        return json.loads(self._session.summary(True))

    def __str__(self) -> str:
        return self._session.summary(False)

    def report(self, *facts: str) -> dict[str, Any]:
        """Learn from one finished stage, told in facts such as "path(short)". Returns the new belief and policy."""
        return self._reply("report", facts)

    def situation(self, *facts: str) -> dict[str, Any]:
        """The next decision and its best choice, given these facts. Nothing is learnt."""
        return self._reply("situation", facts)

    def why(self, node: str) -> str:
        """Explain a decision, an event, a belief or a node's absence, for the latest report or situation."""
        return self._reply("why", [node])["text"]

    def feed(self, text: str) -> list[dict[str, Any]]:
        """The reply to each term of a text in the form of a file of reports."""
        return [json.loads(line) for line in self._session.feed(text).split("\n") if line]

    def to_html(self) -> str:
        """A self-contained page with the diagram, the policy and the sensitivities, at the present belief."""
        return self._session.html()

    def to_bifxml(self) -> str:
        """One stage at the present belief."""
        return self._session.bifxml()

    def to_graphviz(self) -> str:
        """One stage, in the DOT language."""
        return self._session.graphviz()

    def _reply(self, functor: str, facts: Iterable[str]) -> dict[str, Any]:
        return self.feed(f"{functor}({', '.join(facts)}).")[-1]


def table_of_facts(paths: Path | Sequence[Path], rows: str, *, by_position: bool = False) -> pd.DataFrame:
    """Turn files of relational facts into a table with a row for each object of the type `rows`, as `sortal facts`."""
    text, notes = _core.tabulate_facts(existing_paths(paths), rows, by_position)
    warn(notes)
    return pd.read_csv(io.StringIO(text), index_col=0, dtype={0: str}, keep_default_na=False, na_values=[""])


def as_file(table: Any, path: str, index_label: str) -> str:
    """The engine reads utilities and costs from small files."""
    if isinstance(table, str | os.PathLike):
        return existing_paths(table)[0]
    table.to_csv(path, index_label=index_label)
    return path


def planned_rows(
    model: _core.Model,
    table: Table,
    class_names: Mapping[Any, str],
    column_labels: Mapping[str, Any],
    utilities: Any,
    costs: Any,
    depth: int,
    threads: int,
) -> pd.DataFrame:
    """The column "class" holds places among the model's classes."""
    if depth < 1:
        raise _core.UsageError(f"`depth` is a number from 1 up, not {depth}")
    if isinstance(utilities, pd.DataFrame):
        if unknown := [label for label in utilities if label not in class_names and label != "other"]:
            raise _core.InputError(f"`utilities` has the columns {unknown}; the classes are {list(class_names)}")
        utilities = utilities.rename(columns=class_names)
    if isinstance(costs, Mapping | pd.Series):
        names = {label: name for name, label in column_labels.items()}
        costs = pd.Series({names.get(label, label): cost for label, cost in costs.items()}, name="cost")
    with TemporaryDirectory() as folder:
        utilities_file = as_file(utilities, f"{folder}/utilities", "action")
        costs_file = "" if costs is None else as_file(costs, f"{folder}/costs", "column")
        plans = _core.plan_rows(model, table.input, utilities_file, costs_file, depth, threads)
    actions, measurements, places, choices, values, notes = plans
    warn(notes, depth=2)
    measurements = [column_labels.get(name, name) for name in measurements]
    action, measure = choices.reshape(-1, 2).T
    now, planned, *gains = np.reshape(values, (-1, 2 + len(measurements))).T
    columns = {
        "class": places,
        "action": pd.Categorical.from_codes(action, actions),
        "expected_utility": now,
        "measure": pd.Categorical.from_codes(measure, pd.Index(measurements, tupleize_cols=False)),
        "plan_utility": planned,
    }
    return pd.DataFrame(
        columns | {f"gain_{name}": gain for name, gain in zip(measurements, gains, strict=True)}, table.index
    )
