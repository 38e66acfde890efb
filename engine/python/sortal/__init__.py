"""Find the classes in a table, and how many there are, by minimum message length."""

import os

from sortal import _core
from sortal._classifier import Classifier
from sortal._clusterer import Clusterer
from sortal._core import InputError, MachineError, UsageError
from sortal._decision import Decision, table_of_facts
from sortal._messages import SortalWarning, warn
from sortal._progress import Progress
from sortal._report import Report
from sortal._saving import labels_from_json
from sortal._tables import CsvFile, Path

__all__ = [
    "Classifier",
    "Clusterer",
    "CsvFile",
    "Decision",
    "InputError",
    "MachineError",
    "Progress",
    "Report",
    "SortalWarning",
    "UsageError",
    "load",
    "table_of_facts",
]
__version__: str = _core.version

# A forked child inherits the thread pools without their threads, and would wait for them for ever.
os.register_at_fork(before=_core.release_threads)


def load(path: Path) -> Clusterer | Classifier:
    """Load a model that `save` or the command line wrote. The path is the model's file, or a folder of results."""
    os.stat(path)
    model, labels = _core.load(os.fspath(path))
    estimator = Classifier() if model.supervised() else Clusterer()
    estimator._adopt(model, *labels_from_json(labels))
    warn(model.notes())
    return estimator
