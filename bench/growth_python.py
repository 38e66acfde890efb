"""A case for each public call of the Python package, and a way to measure one."""

import inspect
import multiprocessing
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.csv

from bench.growth_tables import RESAMPLES, STARTS, Inputs, WrongAnswer, asked_rows, expect
from bench.process import ROOT, RunFailed, Usage
from bench.programs import SORTAL

sys.path.insert(0, str(SORTAL.with_name("python")))
import sortal

ROBOT = ROOT / "examples" / "decide" / "robot"
STAGE = ("box(b)", "table(t)", "measure(no)", "path(short)", "outcome(t, resists)")


class TableState:
    """What the calls on one table start from."""

    def __init__(self, inputs: Inputs, scratch: Path, threads: int) -> None:
        self.inputs, self.scratch, self.threads = inputs, scratch, threads
        blank_is_missing = pyarrow.csv.ConvertOptions(strings_can_be_null=True)
        labelled = pyarrow.csv.read_csv(inputs.folder / "labelled.csv", convert_options=blank_is_missing)
        self.frame = labelled.to_pandas(strings_to_categorical=True)
        self.given_labels = self.frame.pop("label")
        self.true_labels = inputs.true_labels
        self.model = self.clusterer().fit(self.frame)
        self.model.save(scratch / "saved.json")
        self.analysis = self.analyse()

    def analyse(self) -> Any:
        """A fit with a covariate and an outcome, both of which are noise."""
        noise = np.random.default_rng(0).normal(size=(2, len(self.frame)))
        options = {"n_classes": self.inputs.family.classes, "effort": "quick", "starts": STARTS}
        if self.model.summary_["dependencies"]["correlated"]:
            options["variances"] = "VVV"
        estimator = self.clusterer().set_params(covariates="covariate", outcomes="outcome", **options)
        return estimator.fit(self.frame.assign(covariate=noise[0], outcome=noise[1]))

    def clusterer(self) -> Any:
        return sortal.Clusterer(n_jobs=self.threads)


class TheoryState:
    """The robot of the examples, planning over some stages."""

    def __init__(self, stages: int, threads: int) -> None:
        self.stages, self.threads = stages, threads
        self.robot = self.solve()

    def solve(self) -> Any:
        files = ROBOT.with_suffix(".theory"), ROBOT.with_suffix(".example")
        return sortal.Decision(*files, look_ahead=True, stages=self.stages, n_jobs=self.threads)


@dataclass(frozen=True)
class PythonCase:
    call: Callable[[Any], Any]  # Of the state.
    check: Callable[[Any, Any], None]  # Of the state and the call's answer.


def planted_classes(state: TableState, labels: Any) -> None:
    state.inputs.check_labels(np.asarray(labels))


def planted_count(state: TableState, model: Any) -> None:
    planted_classes(state, model.labels_)
    state.inputs.check_classes(model.n_classes_)


def every_row(state: TableState, answer: Any) -> None:
    expect(len(answer) == len(state.frame), "rows are missing")


def every_cell(state: TableState, answer: Any) -> None:
    every_row(state, answer)
    expect(not np.any(pd.isna(answer)), "cells are missing")


def same_classes(state: TableState, model: Any) -> None:
    expect(np.array_equal(model.weights_, state.model.weights_), "the classes have changed")


def holds(condition: Callable[[Any, Any], Any]) -> Callable[[Any, Any], None]:
    return lambda state, answer: expect(bool(condition(state, answer)), "the answer is wrong")


def decide(state: TableState) -> Any:
    return state.model.decide(state.frame, state.inputs.folder / "utilities.csv", state.inputs.folder / "costs.csv")


def criteria(state: TableState) -> Any:
    return (
        state.clusterer().set_params(effort="quick").criteria(state.frame, state.inputs.family.classes, starts=STARTS)
    )


# A name without a class is a method of both estimators, or a function of the package.
TABLE_CALLS = {
    "Clusterer.fit": PythonCase(lambda s: s.clusterer().fit(s.frame), planted_count),
    "CsvFile": PythonCase(lambda s: s.clusterer().fit(sortal.CsvFile(s.inputs.csv)), planted_count),
    "Classifier.fit": PythonCase(
        lambda s: sortal.Classifier(n_jobs=s.threads).fit(s.frame, s.given_labels).labels_, planted_classes
    ),
    "Clusterer.update": PythonCase(lambda s: s.model.update(s.frame), planted_count),
    "Clusterer.message_length": PythonCase(
        lambda s: s.model.message_length(s.frame, s.true_labels),
        holds(lambda s, bits: bits < s.model.message_lengths_["one_class"]),
    ),
    "Clusterer.criteria": PythonCase(criteria, lambda s, table: s.inputs.check_entropy(table["entropy"].item())),
    "Clusterer.fit with covariates": PythonCase(lambda s: s.analyse(), planted_count),
    "Clusterer.estimates": PythonCase(
        lambda s: s.analysis.estimates(), holds(lambda s, table: set(table["column"].dropna()) == set(s.frame))
    ),
    "Clusterer.coefficients": PythonCase(
        lambda s: s.analysis.coefficients(), holds(lambda s, table: table["coefficient"][1::2].abs().max() < 1)
    ),
    "Clusterer.outcome_estimates": PythonCase(
        lambda s: s.analysis.outcome_estimates(), holds(lambda s, table: (table["mean"].abs() < 1).all())
    ),
    "Clusterer.tests": PythonCase(lambda s: s.analysis.tests(), holds(lambda s, table: table["p_value"].min() > 1e-6)),
    "Clusterer.classification": PythonCase(
        lambda s: s.analysis.classification(), holds(lambda s, table: (table["average_probability"] <= 1).all())
    ),
    "Clusterer.bootstrap": PythonCase(
        lambda s: s.model.bootstrap(s.frame, RESAMPLES), lambda s, table: s.inputs.check_intervals(table)
    ),
    "predict": PythonCase(lambda s: s.model.predict(s.frame), planted_classes),
    "predict_proba": PythonCase(lambda s: s.model.predict_proba(s.frame), lambda s, p: planted_classes(s, p.argmax(1))),
    "score_samples": PythonCase(lambda s: s.model.score_samples(s.frame), every_cell),
    "Clusterer.score": PythonCase(lambda s: s.model.score(s.frame), holds(lambda s, nats: np.isfinite(nats))),
    "assess": PythonCase(lambda s: s.model.assess(s.frame), lambda s, table: planted_classes(s, table["class"])),
    "ask": PythonCase(
        lambda s: s.model.ask(s.frame[: asked_rows(s.inputs.family)], s.inputs.last_column),
        holds(lambda s, answers: len(answers.dropna()) == asked_rows(s.inputs.family)),
    ),
    "impute": PythonCase(lambda s: s.model.impute(s.frame), every_cell),
    "sample": PythonCase(lambda s: s.model.sample(len(s.frame))[0], every_row),
    "decide": PythonCase(decide, lambda s, table: planted_classes(s, table["class"])),
    "profiles": PythonCase(
        lambda s: s.model.profiles(), holds(lambda s, table: table.index.unique("column").equals(s.frame.columns))
    ),
    "hierarchy": PythonCase(lambda s: s.model.hierarchy(), holds(lambda s, levels: levels.empty)),
    "linkage": PythonCase(lambda s: s.model.linkage(), holds(lambda s, merges: merges[-1, 3] == s.model.n_classes_)),
    "Clusterer.merged": PythonCase(lambda s: s.model.merged(2), holds(lambda s, model: model.n_classes_ == 2)),
    "Clusterer.dependent_pairs": PythonCase(
        lambda s: s.model.dependent_pairs(), holds(lambda s, pairs: "linked" not in set(pairs["kind"]))
    ),
    "report": PythonCase(lambda s: s.model.report(), holds(lambda s, report: "</html>" in report.html)),
    "Report.save": PythonCase(
        lambda s: s.model.report().save(s.scratch / "page.html"),
        holds(lambda s, _: (s.scratch / "page.html").read_text() == s.model.report().html),
    ),
    "save": PythonCase(
        lambda s: s.model.save(s.scratch / "again.json"),
        lambda s, _: same_classes(s, sortal.load(s.scratch / "again.json")),
    ),
    "load": PythonCase(lambda s: sortal.load(s.scratch / "saved.json"), same_classes),
    "table_of_facts": PythonCase(
        lambda s: sortal.table_of_facts(s.inputs.folder / "table.facts", "thing"),
        holds(lambda s, table: len(table) == s.inputs.rows_with_facts),
    ),
}

THEORY_CALLS = {
    "Decision": PythonCase(lambda s: s.solve(), holds(lambda s, robot: robot.summary()["expected_total"] > 0)),
    "Decision.summary": PythonCase(lambda s: s.robot.summary(), holds(lambda s, said: said["expected_total"] > 0)),
    "Decision.situation": PythonCase(lambda s: s.robot.situation(*STAGE[:2]), holds(lambda s, said: said["choice"])),
    "Decision.report": PythonCase(lambda s: s.robot.report(*STAGE), holds(lambda s, said: said["belief"])),
    "Decision.feed": PythonCase(
        lambda s: s.robot.feed(f"report({', '.join(STAGE)}). " * (s.stages // 10)),
        holds(lambda s, replies: len(replies) == s.stages // 10),
    ),
    "Decision.why": PythonCase(lambda s: s.robot.why("path"), holds(lambda s, text: "path" in text)),
    "Decision.to_bifxml": PythonCase(lambda s: s.robot.to_bifxml(), holds(lambda s, text: "</BIF>" in text)),
    "Decision.to_html": PythonCase(lambda s: s.robot.to_html(), holds(lambda s, text: "<html" in text)),
    "Decision.to_graphviz": PythonCase(lambda s: s.robot.to_graphviz(), holds(lambda s, text: "digraph" in text)),
}


def calls_without_case() -> set[str]:
    """What scikit-learn's base classes add is left out. So are exceptions and records, which do no work."""
    public = set()
    for name in sortal.__all__:
        item = getattr(sortal, name)
        if inspect.isfunction(item):
            public.add(name)
        for method, function in inspect.getmembers(item, inspect.isfunction):
            if not method.startswith("_") and function.__module__.startswith("sortal"):
                shared = function.__qualname__.startswith("Estimator.")
                public.add(method if shared else f"{name}.{method}")
    return public - {*TABLE_CALLS, *THEORY_CALLS}


def status_mb(field: str) -> float:
    [kilobytes] = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024 / 1e6


def call_and_check(case: PythonCase, state: object, parent: Connection) -> None:
    Path("/proc/self/clear_refs").write_text("5")  # Lowers the peak to what is held now.
    held, began, cpu_began = status_mb("VmRSS"), time.perf_counter(), time.process_time()
    answer = case.call(state)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
    parent.send(Usage(seconds, cpu_seconds, status_mb("VmHWM") - held, "", False))
    try:
        case.check(state, answer)
        parent.send("")
    except WrongAnswer as wrong:
        parent.send(str(wrong))


def time_call(case: PythonCase, state: object, cap: float) -> tuple[Usage, Callable[[], None]]:
    """Make the call in a forked child, so that it can be stopped and leaves the state as it was.

    Return what it used, and a function that checks its answer. Its memory is what it adds to the process.
    """
    context = multiprocessing.get_context("fork")
    answers, child_end = context.Pipe(duplex=False)
    child = context.Process(target=call_and_check, args=(case, state, child_end))
    child.start()
    child_end.close()
    try:
        if not answers.poll(cap):
            return Usage(cap, cap, 0, "", True), lambda: None
        usage, fault = answers.recv(), answers.recv()
        return usage, lambda: expect(not fault, fault)
    except EOFError:
        raise RunFailed("the call raised an exception") from None
    finally:
        child.kill()
        child.join()
