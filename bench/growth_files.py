"""A case for each kind of file that a module reads: `predict` on a table in that form."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

from bench.growth_commands import CommandTimer
from bench.growth_tables import FACTOR, expect
from bench.process import Usage, measure
from bench.programs import SORTAL


def as_codes(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, dict[int, str]]]:
    """Categories become codes with labels, as in a survey's file."""
    coded, labels = {}, {}
    for name in frame.columns[frame.columns.str.startswith("c")]:
        codes, values = pd.factorize(frame[name])
        coded[name], labels[name] = np.where(codes < 0, np.nan, codes), dict(enumerate(values))
    return pd.DataFrame({name: coded.get(name, column) for name, column in frame.items()}), labels


def write_spss(frame: pd.DataFrame, path: Path) -> None:
    codes, labels = as_codes(frame)
    pyreadstat.write_sav(codes, path, variable_value_labels=labels, row_compress=True)


def write_stata(frame: pd.DataFrame, path: Path) -> None:
    codes, labels = as_codes(frame)
    pyreadstat.write_dta(codes, path, variable_value_labels=labels)


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    frame.to_excel(path, index=False, engine="xlsxwriter")


# The ending, the writer, and the share of the rows as a divisor. Workbooks are bulky.
FILE_CALLS: dict[str, tuple[str, Callable[[pd.DataFrame, Path], None], int]] = {
    "sortal predict, SPSS": ("sav", write_spss, 1),
    "sortal predict, Stata": ("dta", write_stata, 1),
    "sortal predict, Excel": ("xlsx", write_workbook, FACTOR),
}


def time_file(call: str, commands: CommandTimer) -> tuple[Usage, Callable[[], None]]:
    """Return what the command used, and a function that checks that it gave the classes of the fit."""
    ending, write, divisor = FILE_CALLS[call]
    inputs, model, out = commands.inputs, commands.scratch / "model", commands.scratch / "from_file.csv"
    rows, path = inputs.family.rows // divisor, inputs.folder / f"table.{ending}"
    if not path.exists():
        texts = {f"c{column}": str for column in range(inputs.family.categorical)}
        write(pd.read_csv(inputs.csv, nrows=rows, dtype=texts), part := path.with_stem("part"))
        part.rename(path)
    words = [SORTAL, "predict", model, path, "-o", out, "--quiet", "--threads", commands.threads]
    usage = measure(words, commands.threads, commands.cap)

    def check() -> None:
        fitted = pd.read_csv(model / "labels.csv", nrows=rows)["class"]
        expect(pd.read_csv(out)["class"].equals(fitted), "the classes are not those of the CSV file")

    return usage, check
