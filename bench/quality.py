"""Compare Sortal's classes with the known ones, on generated families and on the public suite.

Options after -- are passed to sortal fit. docs/benchmarking.md describes the tables and the targets.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path

from bench.families import FAMILIES
from bench.process import ROOT
from bench.quality_report import change_lines, heading, mean_lines, table_line
from bench.quality_runs import SORTAL, Method, Score, Settings, run
from bench.quality_tables import GENERATED, SUITE_GROUPS, LabelledTable, generated_table, suite_tables


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/bench quality", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="the folder that holds suite/numeric, suite/mixed and suite/classic")
    add("--only", nargs="+", default=["*"], metavar="NAME", help="groups, tables, or patterns such as 'blobs*'")
    add("--seeds", nargs="+", type=int, default=[1], metavar="S", help="of the generated tables (default: 1)")
    add("--scale", nargs="+", type=float, default=[1], metavar="X", help="multiples of their usual rows (default: 1)")
    add("--told", choices=["no", "yes", "both"], default="both", help="whether programs are told K (default: both)")
    add("--save", type=Path, metavar="FILE", help="keep the results")
    add("--against", type=Path, metavar="FILE", help="list what differs from these saved results")
    add("--peers", action="store_true", help="also run KMeans, and GaussianMixture or StepMix")
    add("--program", type=Path, default=os.environ.get("SORTAL", ROOT / "build" / "sortal"), metavar="PATH")
    add("--threads", type=int, default=1, metavar="N", help="threads in each run (default: 1)")
    add("--jobs", type=int, default=1, metavar="N", help="runs at a time (default: 1)")
    add("--cap", type=float, metavar="S", help="stop a run after this many seconds")
    add("--cache", type=Path, default=ROOT / ".cache" / "tables", metavar="DIR", help="for the generated tables")
    return parser


def chosen_tables(args: argparse.Namespace) -> list[LabelledTable]:
    patterns = [pattern for word in args.only for pattern in word.split(",")]
    suite = suite_tables(args.data) if args.data else []
    if args.data and not suite:
        sys.exit(f"{args.data / 'suite'} has no NAME.labels in any of {', '.join(SUITE_GROUPS)}")
    names = [GENERATED, *FAMILIES, *(name for table in suite for name in (table.group, table.name))]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            sys.exit(f"No table or group is named {pattern}" + ("" if args.data else "; the suite needs --data"))

    def wanted(*names: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

    generated = [
        generated_table(family, seed, scale, args.cache)
        for family in FAMILIES
        if wanted(GENERATED, family)
        for scale in args.scale
        for seed in args.seeds
    ]
    return generated + [table for table in suite if wanted(table.group, table.name)]


def chosen_methods(args: argparse.Namespace) -> list[Method]:
    methods = [Method(SORTAL, told_k=False), Method(SORTAL, told_k=True)]
    if args.peers:
        methods += [Method("Mixture", told_k=False), Method("Mixture", told_k=True), Method("KMeans", told_k=True)]
    return [method for method in methods if args.told in ("both", "yes" if method.told_k else "no")]


def main() -> None:
    words = sys.argv[1:]
    ours = words.index("--") if "--" in words else len(words)
    args = make_parser().parse_args(words[:ours])
    if not args.program.is_file():
        sys.exit(f"There is no program at {args.program}")
    settings = Settings(args.program.resolve(), words[ours + 1 :], args.threads, args.cap)
    earlier = [Score(**fields) for fields in json.loads(args.against.read_text())] if args.against else None
    tables, methods = chosen_tables(args), chosen_methods(args)

    print(heading(methods))
    scores: list[Score] = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for of_table in pool.map(lambda table: [run(method, table, settings) for method in methods], tables):
            print(table_line(of_table), flush=True)
            scores += of_table
    print("", *mean_lines(scores), sep="\n")
    if earlier is not None:
        print(f"\nAgainst {args.against}:", *change_lines(earlier, scores), sep="\n")
    if args.save:
        args.save.parent.mkdir(parents=True, exist_ok=True)
        args.save.write_text(json.dumps([asdict(score) for score in scores], indent=1) + "\n")
    sys.exit(any(score.failure for score in scores))


if __name__ == "__main__":
    main()
