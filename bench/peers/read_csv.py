"""Time read_csv of pandas or pyarrow alone, at its defaults: the median of some reads, after one that warms it up."""

import argparse
import json
import statistics
import time

import pandas as pd
import pyarrow.csv

READERS = {"pandas": pd.read_csv, "pyarrow": pyarrow.csv.read_csv}


def read_seconds(reader: str, path: str) -> float:
    began = time.perf_counter()
    table = READERS[reader](path)
    seconds = time.perf_counter() - began
    del table  # Freeing it is no part of reading.
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--reader", choices=READERS, default="pandas")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    times = [read_seconds(args.reader, args.data) for _ in range(1 + args.repeats)]
    print(json.dumps({"fit_seconds": statistics.median(times[1:])}))


if __name__ == "__main__":
    main()
