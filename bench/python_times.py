"""Time the Python package on one table of categories: a fit from each form, and the prediction of one row."""

import argparse
import json
import statistics
import sys
import timeit
from collections.abc import Callable
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from bench.programs import SORTAL


def median_seconds(call: Callable[[], object], repeats: int) -> float:
    return statistics.median(timeit.repeat(call, number=1, repeat=repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    sys.path.insert(0, str(SORTAL.with_name("python")))
    from sortal import Clusterer

    arrow: pa.Table = pyarrow.csv.read_csv(args.data)
    frame: pd.DataFrame = arrow.to_pandas(strings_to_categorical=True)
    model = Clusterer(random_state=args.seed)
    tables = {"pandas categories": frame, "Arrow strings": arrow}
    fits = {name: median_seconds(partial(model.fit, table), args.repeats) for name, table in tables.items()}
    rows = {name: table[:1] for name, table in tables.items()} | {
        "pandas strings": arrow[:1].to_pandas(),
        "a dict": frame.iloc[0].to_dict(),
        "NumPy": frame[:1].to_numpy(),
    }
    predictions = {name: median_seconds(partial(model.predict, row), 200) for name, row in rows.items()}
    print(json.dumps({"fit": fits, "one_row": predictions}))


if __name__ == "__main__":
    main()
