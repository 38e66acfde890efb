"""Run Sortal and its peers on the same tables under a time cap, and print time, memory and quality.

On a planted table the peers are told the true K and make one start; Sortal is never told. On a file, or with
--choose-k, they choose K too, and begin no further fit after half of the cap.
"""

import argparse
import json
import math
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from bench.outcome import HEADER, Outcome
from bench.plant import FAMILIES
from bench.plot import draw
from bench.process import Command, RunFailed, confine_to, measure
from bench.programs import PEERS, READ_CSV, SORTAL, Result, describe_machine, run_peer, run_read_csv, run_sortal, told_k
from bench.tables import DEFAULT_CACHE, Table, planted_table

PROGRAMS = ["Sortal", READ_CSV, *PEERS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench peers", description=__doc__)
    add = parser.add_argument
    add("tables", nargs="*", default=["survey", "tall", "gauss", "mixed"], help=f"CSV files, or {', '.join(FAMILIES)}")
    add("-o", "--output", type=Path, help="write peers.json and peers.svg in this folder")
    add("--overwrite", action="store_true", help="replace earlier results in that folder")
    add("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS, metavar="NAME", help=", ".join(PROGRAMS))
    add("--cap", type=float, default=120, help="seconds after which a program is stopped (default: 120)")
    add("--threads", type=int, default=2)
    add("--seed", type=int, default=0)
    add("--rows", type=int, help="rows of each planted table")
    add("--choose-k", action="store_true", help="do not tell the peers K")
    add("--max-classes", type=int, default=30, help="the last K that a peer tries (default: 30)")
    add("--categorical", choices=["auto", "all"], default="auto", help="all: no column is numeric")
    add("--cache", type=Path, default=DEFAULT_CACHE, help="where planted tables are kept")
    args = parser.parse_args()
    for name in args.tables:
        if name not in FAMILIES and not Path(name).is_file():
            parser.error(f"{name} is neither a file nor one of {', '.join(FAMILIES)}")
    if args.output and (args.output / "peers.json").exists() and not args.overwrite:
        parser.error(f"{args.output} holds earlier results; give another folder, or --overwrite")
    return args


def find_table(name: str, args: argparse.Namespace) -> Table:
    if name not in FAMILIES:
        return Table(Path(name).stem, Path(name))
    family = replace(FAMILIES[name], rows=args.rows or FAMILIES[name].rows)
    return planted_table(name, family, args.seed, args.cache)


def typing_options(args: argparse.Namespace) -> Command:
    return ["--categorical", "all"] if args.categorical == "all" else []


def run_program(program: str, table: Table, args: argparse.Namespace) -> Result:
    options = [*typing_options(args), "--seed", args.seed + 1]
    if program == "Sortal":
        return run_sortal(table.csv, options, args.threads, args.cap)
    if program == READ_CSV:
        return run_read_csv(table.csv, args.threads, repeats=3)
    if table.family and not args.choose_k:
        options += [*told_k(table.family.classes), "--seconds", args.cap]
    else:
        # AutoClass is bounded by time alone, and its first tries include one class.
        starts = 0 if program == "AutoClass" else 3
        options += ["--kmin", 1, "--kmax", args.max_classes, "--starts", starts, "--seconds", args.cap / 2]
    return run_peer(program, table.csv, options, args.threads, args.cap)


def partition_bits(table: Table, labels: np.ndarray, args: argparse.Namespace) -> float:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(f"{label}\n" for label in labels)
        file.flush()
        usage = measure([SORTAL, "score", table.csv, file.name, *typing_options(args)], args.threads)
    return json.loads(usage.stdout)["bits"]["total"]


def outcome_of(program: str, table: Table, args: argparse.Namespace) -> Outcome:
    try:
        result = run_program(program, table, args)
    except RunFailed as failure:
        return Outcome(table.name, program, failure=str(failure))
    usage, labels, truth = result.usage, result.labels, table.true_labels()
    return Outcome(
        table.name,
        program,
        capped_at=args.cap if usage.capped else None,
        search_seconds=None if math.isnan(result.search_seconds) else result.search_seconds,
        whole_seconds=None if usage.capped or program == READ_CSV else usage.seconds,
        cpu_seconds=None if program == READ_CSV else usage.cpu_seconds,
        peak_mb=usage.peak_mb,
        k=result.k,
        told_k=program in PEERS and table.family is not None and not args.choose_k,
        ari=None if labels is None or truth is None else adjusted_rand_score(truth, labels),
        bits=partition_bits(table, labels, args) if labels is not None and "Sortal" in args.programs else None,
    )


def main() -> None:
    args = parse_arguments()
    confine_to(args.threads)
    machine = describe_machine(args.threads)
    print(machine, HEADER, sep="\n\n")
    outcomes = []
    for name in args.tables:
        table = find_table(name, args)
        for program in args.programs:
            outcomes.append(outcome_of(program, table, args))
            print(outcomes[-1].line(), flush=True)
            if args.output:
                args.output.mkdir(parents=True, exist_ok=True)
                record = {"machine": machine, "options": vars(args), "outcomes": list(map(asdict, outcomes))}
                (args.output / "peers.json").write_text(json.dumps(record, indent=1, default=str) + "\n")
    if args.output:
        draw(outcomes, args.output / "peers.svg")


if __name__ == "__main__":
    main()
