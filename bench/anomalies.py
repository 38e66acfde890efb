"""How well `anomaly` finds the odd rows of a table that was fitted with them in it, beside IsolationForest."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score

Dirty = tuple[pd.DataFrame, NDArray[np.bool_]]


def with_odd_class(stem: Path, odd: str, kept: int | None = None) -> Dirty:
    """A labelled table, in which one class is cut down to `kept` rows."""
    plain = stem.with_suffix(".csv")
    table = pd.read_csv(plain if plain.exists() else stem.with_suffix(".csv.gz"))
    is_odd = np.array(stem.with_suffix(".labels").read_text().splitlines()) == odd
    keep = np.ones(len(table), bool)
    if kept is not None:
        keep[np.random.default_rng(1).permutation(np.flatnonzero(is_odd))[kept:]] = False
    return table[keep], is_odd[keep]


def dirty_tables(data: Path) -> Iterator[tuple[str, Dirty]]:
    diamonds = pd.read_csv(data / "surveys/diamonds.csv.gz")
    sizes = diamonds[["x", "y", "z"]].to_numpy()
    yield "diamonds", (diamonds, ((sizes == 0) | (sizes > 30)).any(axis=1))
    yield "satellite", with_odd_class(data / "suite/numeric/satellite", "cotton_crop", 71)
    yield "breast_w", with_odd_class(data / "suite/mixed/breast_w", "malignant")
    yield "ionosphere", with_odd_class(data / "suite/numeric/ionosphere", "b")
    wdbc, malignant = with_odd_class(data / "suite/numeric/wdbc", "M", 21)
    yield "wdbc", (wdbc.iloc[:, :10], malignant)
    yield "mushroom", with_odd_class(data / "mushroom", "p", 200)


def sortal_scores(program: Path, table: pd.DataFrame) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder) / "table.csv", index=False)
        for command in ("fit table.csv -o model", "predict model table.csv -o scores.csv"):
            subprocess.run([program.resolve(), *command.split()], cwd=folder, check=True, capture_output=True)
        return pd.read_csv(Path(folder) / "scores.csv")


def forest_scores(table: pd.DataFrame) -> NDArray[np.float64]:
    cells = pd.get_dummies(table).astype(float)
    cells = cells.fillna(cells.median())
    return np.asarray(-IsolationForest(random_state=1).fit(cells).score_samples(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public tables")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/sortal")
    arguments = parser.parse_args()
    precisions = {}
    for name, (table, odd) in dirty_tables(arguments.data):
        found = sortal_scores(arguments.program, table)
        scores = {
            "anomaly": found["anomaly"],
            "log_likelihood": -found["log_likelihood"],
            "IsolationForest": forest_scores(table),
        }
        precisions[name] = {method: average_precision_score(odd, score) for method, score in scores.items()}
    report = pd.DataFrame(precisions).T
    report.loc["mean"] = report.mean()
    print("Average precision", report.to_string(float_format="%.2f"), sep="\n")


if __name__ == "__main__":
    main()
