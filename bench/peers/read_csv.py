"""Time pandas.read_csv alone, at its default settings: the median of some reads, after one that warms it up."""

import argparse
import json
import statistics
import time

import pandas as pd


def read_seconds(path: str) -> float:
    began = time.perf_counter()
    table = pd.read_csv(path)
    seconds = time.perf_counter() - began
    del table  # Freeing it is no part of reading.
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    read_seconds(args.data)
    print(json.dumps({"fit_seconds": statistics.median(read_seconds(args.data) for _ in range(args.repeats))}))


if __name__ == "__main__":
    main()
