"""Check Sortal's targets for speed and search quality, with the peers timed in the same run.

The exit status is 1 if a target is missed, or if nothing could be measured.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path

from bench.dependency_targets import DEPENDENCY_TARGETS
from bench.latent_class_targets import LATENT_CLASS_TARGETS
from bench.process import RunFailed, confine_to
from bench.programs import describe_machine
from bench.quality_targets import QUALITY_TARGETS
from bench.real_targets import ANSWER_TARGETS, BASELINE_TARGETS
from bench.scaling_targets import SCALING_TARGETS
from bench.speed_targets import SPEED_TARGETS
from bench.tables import DEFAULT_CACHE
from bench.textbook_targets import TEXTBOOK_TARGETS
from bench.trial import Trial, Verdict

TARGETS_BY_SEED = SPEED_TARGETS | SCALING_TARGETS | DEPENDENCY_TARGETS | TEXTBOOK_TARGETS | LATENT_CLASS_TARGETS
TARGETS_BY_SEED |= BASELINE_TARGETS | ANSWER_TARGETS
GROUPS = {
    "speed": list(SPEED_TARGETS),
    "baseline": list(BASELINE_TARGETS),
    "answers": list(ANSWER_TARGETS),
    "scaling": list(SCALING_TARGETS),
    "quality": list(QUALITY_TARGETS),
    "dependencies": list(DEPENDENCY_TARGETS),
    "textbook": list(TEXTBOOK_TARGETS),
    "latent-classes": list(LATENT_CLASS_TARGETS),
}
NAMES = [name for names in GROUPS.values() for name in names]
LAYOUT = "{:<23}{:<6}{:<30}{:<34}{:<12}{}"
SKIPPED = "skipped"


def parse_arguments() -> argparse.Namespace:
    listing = f"groups: {', '.join(GROUPS)}; rows: {', '.join(NAMES)}"
    parser = argparse.ArgumentParser("scripts/bench targets", description=__doc__, epilog=listing)
    add = parser.add_argument
    add("rows", nargs="*", default=["*"], help="names, patterns such as '*-normal', or groups (default: all)")
    add("--data", type=Path, help="the folder of real tables, as NAME.csv or NAME.csv.gz")
    add("--seeds", type=int, nargs="+", default=[0], help="each picks the planted tables and starts the searches")
    add("--quality-seeds", type=int, nargs="+", help="other seeds for the rows of the group quality")
    add("--nearby", action="store_true", help="scale rows, columns and classes by 0.8 to 1.25, as the seed picks")
    add("--scale", type=float, default=1, help="multiply the rows of planted tables")
    add("--repeats", type=int, default=3, help="take the median of this many runs of Sortal and read_csv (default: 3)")
    add("--no-peers", action="store_true", help="leave out KMeans, GaussianMixture, StepMix and poLCA, which are slow")
    add("--baseline", type=Path, metavar="PROGRAM", help="a build of version 0.1.0, for the group baseline")
    add("--threads", type=int, default=2)
    add("--cache", type=Path, default=DEFAULT_CACHE, help="where planted tables are kept")
    add("--json", type=Path, help="also write the verdicts to this file")
    args = parser.parse_args()
    chosen = [GROUPS.get(row) or [name for name in NAMES if fnmatch(name, row)] for row in args.rows]
    if not all(chosen):
        parser.error(f"there is no row '{args.rows[chosen.index([])]}'; choose from {', '.join(NAMES)}")
    if args.repeats < 1 or args.scale <= 0 or min(args.seeds + (args.quality_seeds or [])) < 0:
        parser.error("--repeats and --scale must be above 0, and no seed below 0")
    args.rows = list(dict.fromkeys(name for names in chosen for name in names))
    return args


def guarded(verdicts: Iterator[Verdict]) -> Iterator[Verdict]:
    """A row that fails, or whose table is absent, does not stop the others."""
    try:
        yield from verdicts
    except FileNotFoundError as absent:
        yield Verdict(SKIPPED, str(absent))
    except RunFailed as failure:
        yield Verdict("failed", str(failure), met=False)


def verdicts_of(row: str, trials: list[Trial]) -> Iterator[tuple[str, Verdict]]:
    """Yield each verdict with its seed. A quality target is one verdict over all seeds."""
    if row in QUALITY_TARGETS:
        yield from (("all", verdict) for verdict in guarded(QUALITY_TARGETS[row](trials)))
    else:
        for trial in trials:
            yield from ((str(trial.seed), verdict) for verdict in guarded(TARGETS_BY_SEED[row](trial)))


def main() -> None:
    args = parse_arguments()
    confine_to(args.threads)
    machine = describe_machine(args.threads)
    print(machine, LAYOUT.format("row", "seed", "what", "measured", "target", "").rstrip(), sep="\n\n")
    trials = [Trial(args, seed) for seed in args.seeds]
    quality_trials = [Trial(args, seed) for seed in args.quality_seeds or args.seeds]
    records = []
    tally: Counter[str] = Counter()
    for row in args.rows:
        for seed, verdict in verdicts_of(row, quality_trials if row in QUALITY_TARGETS else trials):
            word = {True: "met", False: "MISSED", None: ""}[verdict.met]
            print(LAYOUT.format(row, seed, verdict.what, verdict.measured, verdict.wanted, word).rstrip(), flush=True)
            tally[word or verdict.what] += 1
            records.append({"row": row, "seed": seed, **asdict(verdict)})
    print(f"\n{tally['met']} met, {tally['MISSED']} missed, {tally[SKIPPED]} skipped")
    if args.json:
        args.json.write_text(json.dumps({"machine": machine, "verdicts": records}, indent=1) + "\n")
    sys.exit(1 if tally["MISSED"] or not tally["met"] else 0)


if __name__ == "__main__":
    main()
