"""The targets for the search's quality: the length of the partitions that it finds in real tables."""

import math
import runpy
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from bench.process import ROOT
from bench.programs import run_sortal
from bench.trial import Trial, Verdict

# The shortest lengths, in bits, that a plain split/merge search found in up to 100 s on one thread.
KNOWN_BITS = {
    "carcinoma": 506.2,
    "zoo": 1027.2,
    "gss82": 4088.5,
    "votes": 4420.3,
    "election": 29969.4,
    "mushroom": 112722.2,
    "nltcs.train": 143525.1,
    "plants.train": 343949.1,
    "jester.train": 700373.4,
}
STILL_IMPROVING = {"nltcs.train", "plants.train", "jester.train"}  # A thorough search must beat these.
ROUNDING = 0.05
MOST_SECONDS = {"normal": 3, "thorough": 20}
SHARE_OF_SEEDS = 0.9

# Lengths come from the tests' scorer, which shares no code with the engine.
YARDSTICK = runpy.run_path(str(ROOT / "tests/cli/score.py"))


def most_bits(name: str, effort: str) -> float:
    if effort == "normal":
        return KNOWN_BITS[name] * 1.001
    return KNOWN_BITS[name] + (-ROUNDING if name in STILL_IMPROVING else ROUNDING)


def on_most_seeds(what: str, values: list[float], limit: float) -> Verdict:
    good = sum(value <= limit for value in values)
    span = f"{min(values):.2f}" + (f" to {max(values):.2f}" if len(values) > 1 else "")
    met = good >= math.ceil(SHARE_OF_SEEDS * len(values))
    return Verdict(what, f"{span} ({good} of {len(values)})", f"<= {limit:.2f}", met)


def quality_target(name: str, effort: str, trials: list[Trial]) -> Iterator[Verdict]:
    csv = trials[0].real(name).csv
    options = ["--objective", "partition", "--categorical", "all", "--prior", "paper", "--effort", effort]
    fits = [run_sortal(csv, [*options, "--seed", trial.seed + 1], trial.args.threads) for trial in trials]
    table = YARDSTICK["read_table"](csv)
    bits = [YARDSTICK["message_length"](table, pd.Series(fit.labels).factorize()[0])["total"] for fit in fits]
    known = KNOWN_BITS[name]
    yield on_most_seeds("bits above known", [length - known for length in bits], most_bits(name, effort) - known)
    yield on_most_seeds("whole seconds", [fit.usage.seconds for fit in fits], MOST_SECONDS[effort])


QUALITY_TARGETS: dict[str, Callable[[list[Trial]], Iterator[Verdict]]] = {
    f"{name}-{effort}": partial(quality_target, name, effort) for effort in MOST_SECONDS for name in KNOWN_BITS
}
