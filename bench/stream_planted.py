#!/usr/bin/env python3
"""Write a table of any length to standard output, in the shape of the family `tall`: 20 classes in 50 columns.

It is quick because it draws a row's cells five at a time, from a list of all their combinations. All parts come from
the same classes, and have different rows.

    stream_planted.py ROWS [--part N]
"""

import argparse
import sys

import numpy as np

CLASSES = 20
RUNS = 10  # Of columns, in a row.
RUN_COLUMNS = 5
QUANTILES = 2**16
BLOCK_ROWS = 2**14


def joint_shares(rng: np.random.Generator, values: np.ndarray) -> np.ndarray:
    """Return the probability of each combination of values, in independent columns with so many values each."""
    shares: np.ndarray = np.ones(1)
    for count in values:
        shares = np.kron(shares, rng.dirichlet(np.ones(count)))
    return shares


def run_texts(rng: np.random.Generator, last: bool) -> np.ndarray:
    """Return the text of a run of cells, for each class and each quantile of that class's distribution."""
    values = rng.integers(2, 7, RUN_COLUMNS)
    text = np.full((values.prod(), RUN_COLUMNS, 2), ord(","), np.uint8)
    text[..., 0] = ord("a") + np.indices(tuple(values)).reshape(RUN_COLUMNS, -1).T
    text[:, -1, 1] = ord("\n" if last else ",")
    combinations = text.reshape(len(text), -1).view(f"V{2 * RUN_COLUMNS}")[:, 0]
    shares = [joint_shares(rng, values) for _ in range(CLASSES)]
    quantiles = (np.arange(QUANTILES) + 0.5) / QUANTILES
    return np.stack([combinations[np.searchsorted(share.cumsum(), quantiles)] for share in shares])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("--part", type=int, default=0)
    args = parser.parse_args()
    classes = np.random.default_rng(0)
    texts = np.stack([run_texts(classes, run == RUNS - 1) for run in range(RUNS)]).ravel()
    weights = 1 / np.arange(1, CLASSES + 1) ** 0.7
    run_starts = np.arange(RUNS) * CLASSES * QUANTILES

    rng = np.random.default_rng([1, args.part])
    sys.stdout.buffer.write((",".join(f"c{column}" for column in range(RUNS * RUN_COLUMNS)) + "\n").encode())
    for done in range(0, args.rows, BLOCK_ROWS):
        rows = min(BLOCK_ROWS, args.rows - done)
        labels = rng.choice(CLASSES, (rows, 1), p=weights / weights.sum())
        places = run_starts + labels * QUANTILES + rng.integers(QUANTILES, size=(rows, RUNS), dtype=np.uint16)
        sys.stdout.buffer.write(texts.take(places).tobytes())


if __name__ == "__main__":
    main()
