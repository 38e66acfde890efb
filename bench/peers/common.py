"""Command line, table reading, the sweep over K and result writing shared by the Python runners."""

import argparse
import json
import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

Fit = Callable[[int], tuple[Callable[[], float], np.ndarray]]  # From K to (a function that gives the BIC, labels).


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """Return the options that every runner takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="CSV with a header row")
    parser.add_argument("labels", type=Path, help="output: one class number per row")
    parser.add_argument("--kmin", type=int, default=1)
    parser.add_argument("--kmax", type=int, default=10)
    parser.add_argument("--starts", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=math.inf, help="begin no further fit after this time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--categorical", choices=["auto", "all"], default="auto")
    return parser


def is_real(column: pd.Series) -> bool:
    return not isinstance(column.dtype, pd.CategoricalDtype)


def read_table(args: argparse.Namespace) -> pd.DataFrame:
    """Read the CSV. A column is real if it is numeric with more than two distinct values, and else a category."""
    table = pd.read_csv(args.data, keep_default_na=False, na_values=[""], skip_blank_lines=False)
    numeric = table.select_dtypes("number") if args.categorical == "auto" else ()
    return table.astype({name: "category" for name in table if name not in numeric or table[name].nunique() <= 2})


def sweep_k(args: argparse.Namespace, fit: Fit) -> None:
    """Fit each K in turn, and report the one with the lowest BIC."""
    began, cpu_began = time.perf_counter(), time.process_time()
    best = (math.inf, 0, np.empty(0, dtype=int))
    for k in range(args.kmin, args.kmax + 1):
        bic, labels = fit(k)
        # With one K there is nothing to choose, so the peer is not charged for a score.
        score = bic() if args.kmin < args.kmax else 0
        if score < best[0]:
            best = (score, k, labels)
        if time.perf_counter() - began > args.seconds:
            break
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
    report(args.labels, best[2].tolist(), k=best[1], fit_seconds=seconds, fit_cpu_seconds=cpu_seconds, k_reached=k)


def report(path: Path, labels: Iterable[int], **fields: float) -> None:
    """Write the labels and print the result as one JSON line."""
    path.write_text("".join(f"{label}\n" for label in labels))
    print(json.dumps(fields))
