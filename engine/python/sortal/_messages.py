"""The engine's errors and notes, which name the command line's options, in the words of the Python interface."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from sortal import _core

SPELLINGS = {
    "--class": "y",
    "--classes": "n_classes",
    "--cut": "n_classes",
    "--id": "id_column",
    "--weights": "sample_weight",
    "--threads": "n_jobs",
    "--header": "CsvFile(header=True)",
    "--no-header": "CsvFile(header=False)",
    "--example": "examples",
    "--belief": "beliefs",
    "--hypothesis": "hypotheses",
    "--max-steps": "max_steps",
    **{f"--{name}": f"CsvFile({name}=...)" for name in ("separator", "decimal", "encoding")},
}
# Quoted text is the user's own, and stays as it is.
QUOTED_OR_OPTION = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|(?<![^\s(])(--[a-z]+(?:-[a-z]+)*)""")


class SortalWarning(UserWarning):
    """Part of a table was set aside, merged, absent, or not seen in training."""


def in_python_words(message: str) -> str:
    def respell(match: re.Match[str]) -> str:
        option = match[1]
        return f"`{SPELLINGS.get(option, option[2:].replace('-', '_'))}`" if option else match[0]

    return QUOTED_OR_OPTION.sub(respell, message)


@contextmanager
def python_errors() -> Iterator[None]:
    try:
        yield
    except (_core.InputError, _core.UsageError) as error:
        error.args = (in_python_words(str(error)),)
        raise


def warn(notes: Iterable[str], depth: int = 1) -> None:
    """`depth` counts this package's frames between the user's code and this call."""
    for note in notes:
        warnings.warn(in_python_words(note), SortalWarning, stacklevel=depth + 2)


def assign(options: object, values: Mapping[str, object]) -> None:
    """Set those of the engine's options that are not None, and name the one that has a wrong type."""
    for name, value in values.items():
        try:
            if value is not None:
                setattr(options, name, value)
        except TypeError:
            parameter = {"classes": "n_classes", "seed": "random_state", "runs": "simulate"}.get(name, name)
            raise _core.UsageError(f"`{parameter}` cannot be {value!r}") from None
