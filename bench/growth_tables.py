"""The shapes of table on which growth is measured, and the files that the calls need beside each table."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from sklearn.metrics import adjusted_rand_score

from bench import plant
from bench.plant import Family

SMALL = "small"
AXES = ("rows", "columns", "classes")
FACTOR = 10
SEED = 1
RESAMPLES = 4  # Of the bootstrap.
STARTS = 4  # Of EM, in the table over K.

Planted = tuple[pa.Table, np.ndarray]


class WrongAnswer(Exception):
    pass


def expect(holds: bool, fault: str) -> None:
    if not holds:
        raise WrongAnswer(fault)


def unchanged(table: pa.Table, labels: np.ndarray) -> Planted:
    return table, labels


def sorted_by_class(table: pa.Table, labels: np.ndarray) -> Planted:
    order = np.argsort(labels, kind="stable")
    return table.take(order), labels[order]


def correlated(table: pa.Table, labels: np.ndarray) -> Planted:
    """Mix the columns by a matrix that can be inverted, so that the classes are as far apart as before."""
    cells = np.column_stack([column.to_numpy() for column in table.columns])
    mixed = (cells + 0.7 * np.roll(np.nan_to_num(cells), 1, axis=1)).round(4)
    return pa.table([pa.array(column, from_pandas=True) for column in mixed.T], table.column_names), labels


@dataclass(frozen=True)
class Shape:
    family: Family  # The small table's.
    axes: tuple[str, ...]  # Those along which it grows by default.
    finish: Callable[[pa.Table, np.ndarray], Planted] = unchanged


SHAPES = {
    "wide": Shape(Family(1000, 4, categorical=900, real=100, missing=0.01), ("columns",)),
    "values": Shape(Family(30_000, 4, categorical=8, values=(2000, 4000), concentration=0.1, missing=0.01), ("rows",)),
    "missing": Shape(Family(10_000, 5, categorical=80, real=20, concentration=0.3, missing=0.85), ("rows",)),
    "repeats": Shape(Family(100_000, 4, categorical=12, values=(2, 3), concentration=0.1, missing=0.001), ("rows",)),
    "sorted": Shape(Family(30_000, 8, categorical=24, real=4, missing=0.01), ("rows",), sorted_by_class),
    "real": Shape(Family(20_000, 5, real=12, missing=0.01), ("rows", "columns", "classes")),
    "correlated": Shape(Family(20_000, 5, real=8, missing=0.001), ("rows",), correlated),
    "classes": Shape(Family(40_000, 40, categorical=40, concentration=0.3, skew=0.3, missing=0.01), ("classes",)),
}


def grown(family: Family, size: str) -> Family:
    """`size` is SMALL, or the axis along which the table is FACTOR times as large."""
    rows, columns, classes = (FACTOR if size == axis else 1 for axis in AXES)
    return replace(
        family,
        rows=family.rows * rows,
        categorical=family.categorical * columns,
        real=family.real * columns,
        classes=family.classes * classes,
    )


def asked_rows(family: Family) -> int:
    """An answer has a cell for each value of the column, so with very many values fewer rows are asked about."""
    return family.rows // (family.values[1] // 20 + 1)


def write_csv(table: pa.Table, path: Path) -> None:
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def write_facts(table: pa.Table, path: Path) -> None:
    """One fact for each filled cell, with numbers made whole. Facts are bulky, so only a tenth of the rows are told."""
    frame = table.slice(0, len(table) // FACTOR).to_pandas()
    with path.open("w") as file:
        file.writelines(f"thing(t{row}).\n" for row in frame.index)
        for name, column in frame.items():
            cells = column.dropna().astype(int) if column.dtype.kind == "f" else column.dropna()
            file.writelines(f"{name}(t{row}, {cell}).\n" for row, cell in cells.items())


def write_inputs(shape: Shape, family: Family, folder: Path) -> None:
    rng = np.random.default_rng(SEED)
    table, labels, best_ari = plant.plant(family, rng)
    table, labels = shape.finish(table, labels)
    write_csv(table, folder / "table.csv")
    np.savetxt(folder / "table.labels", labels, fmt="%d")
    half_labelled = pa.array(labels, mask=rng.random(len(labels)) < 0.5)
    write_csv(table.append_column("label", half_labelled), folder / "labelled.csv")
    write_csv(table.slice(0, asked_rows(family)), folder / "asked.csv")
    write_facts(table, folder / "table.facts")
    (folder / "utilities.csv").write_text("action,1,other\nact,10,-5\nwait,0,0\n")
    (folder / "costs.csv").write_text("column,cost\n" + "".join(f"{name},0.1\n" for name in table.column_names[:3]))
    (folder / "best_ari").write_text(str(best_ari))


@dataclass(frozen=True)
class Inputs:
    """One table's folder, and checks of answers against what was planted."""

    folder: Path
    family: Family

    @property
    def csv(self) -> Path:
        return self.folder / "table.csv"

    @property
    def best_ari(self) -> float:
        return float((self.folder / "best_ari").read_text())

    @property
    def rows_with_facts(self) -> int:
        return self.family.rows // FACTOR

    @property
    def true_labels(self) -> np.ndarray:
        return np.array((self.folder / "table.labels").read_text().split(), dtype=int)

    @property
    def last_column(self) -> str:
        return f"x{self.family.real - 1}" if self.family.real else f"c{self.family.categorical - 1}"

    def check_labels(self, labels: np.ndarray) -> None:
        ari = adjusted_rand_score(self.true_labels, pd.factorize(labels)[0])
        expect(ari >= self.best_ari - 0.03, f"ARI {ari:.3f}, where the planted model has {self.best_ari:.3f}")

    def check_classes(self, classes: int) -> None:
        planted = self.family.classes
        expect(abs(classes - planted) <= 0.02 * planted, f"{classes} classes, where {planted} were planted")

    def check_entropy(self, entropy: float) -> None:
        expect(entropy > self.best_ari - 0.15, f"an entropy of {entropy:.3f} for classes that lie apart")

    def check_intervals(self, intervals: pd.DataFrame) -> None:
        sizes = intervals[intervals["figure"] == "size"]
        error = (sizes[["low", "high"]].sub(sizes["estimate"], axis=0)).abs().to_numpy().max()
        expect(error < 5 / np.sqrt(self.family.rows), f"a class's share varies by {error:.4f}")


def inputs_of(name: str, size: str, cache: Path) -> Inputs:
    """Plant the table, unless the cache has it."""
    shape = SHAPES[name]
    family = grown(shape.family, size)
    recipe = repr((family, SEED)).encode() + Path(plant.__file__).read_bytes()
    folder = cache / f"{name}-{size}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    # That file is written last, so it also shows that the others are whole.
    if not (folder / "best_ari").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_inputs(shape, family, folder)
    return Inputs(folder, family)
