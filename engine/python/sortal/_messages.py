"""The engine's notes as warnings, and the names by which its messages call the options here."""

import warnings
from collections.abc import Iterable, Mapping

from sortal import _core

# Any other option keeps its name, with underscores. Three dots stand for the value.
SPELLINGS = {
    "class": "y",
    "classes": "n_classes",
    "cut": "n_classes",
    "id": "id_column",
    "weights": "sample_weight",
    "seed": "random_state",
    "threads": "n_jobs",
    "header": "CsvFile(header=True)",
    "no-header": "CsvFile(header=False)",
    "example": "examples",
    "belief": "beliefs",
    "hypothesis": "hypotheses",
    "runs": "simulate",
    "skip-rows": "CsvFile(skip_rows=...)",
    "row-names": "CsvFile(row_names=...)",
    "column-names": "CsvFile(column_names=...)",
    "row-table": "CsvFile(row_table=...)",
    "transpose": "CsvFile(transpose=True)",
    "sheet": "CsvFile(sheet=...)",
    "header-rows": "CsvFile(header_rows=...)",
    **{name: f"CsvFile({name}=...)" for name in ("separator", "decimal", "encoding", "long")},
}
_core.spell_options(SPELLINGS)


class SortalWarning(UserWarning):
    """Part of a table was set aside, merged, absent, or not seen in training."""


def warn(notes: Iterable[str], depth: int = 1) -> None:
    """`depth` counts this package's frames between the user's code and this call."""
    for note in notes:
        warnings.warn(note, SortalWarning, stacklevel=depth + 2)


def assign(options: object, values: Mapping[str, object]) -> None:
    """Set those of the engine's options that are not None, and name the one that has a wrong type."""
    for name, value in values.items():
        try:
            if value is not None:
                setattr(options, name, value)
        except TypeError:
            raise _core.UsageError(f"`{SPELLINGS.get(name, name)}` cannot be {value!r}") from None
