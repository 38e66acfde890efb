"""A case for each call of the R package, which growth.R makes."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.growth_tables import STARTS, Inputs, expect
from bench.process import ROOT, Usage, measure

# Each is evaluated with `frame` and `model` at hand. The second expression is the rows' classes, or must be true.
CASES = {
    "sortal": ("sortal(frame, threads = threads)", "predict(answer)"),
    "predict": ("predict(model, frame, threads = threads)", "answer"),
    "sortal_criteria": (
        f"sortal_criteria(frame, model$k, starts = {STARTS}, effort = 'quick', threads = threads)",
        "answer$entropy > 0.5",
    ),
    "print": ("capture.output(print(model))", "grepl(model$k, answer[1])"),
    "summary": ("capture.output(summary(model))", "length(answer) > min(model$k, 24)"),
    "plot": ("plot(model)", "file.exists('Rplots.pdf')"),
    "coef": ("coef(model)", "ncol(answer) == model$k"),
    "logLik": ("logLik(model)", "is.finite(answer)"),
    "nobs": ("nobs(model)", "answer == nrow(frame)"),
    "sortal_profiles": ("sortal_profiles(model)", "setequal(answer$column, names(frame))"),
    "sortal_save": ("sortal_save(model, 'again.json')", "identical(sortal_load('again.json')$shares, model$shares)"),
    "sortal_load": ("sortal_load('r.json')", "identical(answer$shares, model$shares)"),
}
R_CALLS = [f"R {name}" for name in CASES]


def r_calls_without_case() -> set[str]:
    text = (ROOT / "engine" / "r" / "NAMESPACE").read_text()
    exported = ", ".join(re.findall(r"^export\((.*)\)", text, re.MULTILINE)).split(", ")
    return {*exported, *re.findall(r"^S3method\((\w+)", text, re.MULTILINE)} - {*CASES}


def time_r_call(call: str, inputs: Inputs, scratch: Path, threads: int, cap: float) -> tuple[Usage, Callable[[], None]]:
    """Return what the call used beyond R and its arguments, and a function that checks its answer."""
    script = ["Rscript", ROOT / "bench" / "growth.R", inputs.csv.resolve(), scratch, threads]
    if not (scratch / "state.rds").exists():
        measure(script, threads)
    whole = measure([*script, *CASES[call.removeprefix("R ")]], threads, cap)
    if whole.capped:
        return whole, lambda: None
    seconds, cpu_seconds, megabytes, *answer = whole.stdout.split()

    def check() -> None:
        if len(answer) > 1:
            inputs.check_labels(np.array(answer))
        else:
            expect(answer == ["TRUE"], "the answer is wrong")

    return Usage(float(seconds), float(cpu_seconds), float(megabytes), "", False), check
