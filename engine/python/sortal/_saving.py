"""What a saved model holds for Python alone: the labels of columns and classes, where text would not give them."""

import json
import math
from typing import Any

import numpy as np

from sortal._naming import Naming


def to_plain(label: Any) -> Any:
    """A label that JSON cannot hold becomes text."""
    label = label.item() if isinstance(label, np.number | np.bool_) else label
    if isinstance(label, tuple):
        return [to_plain(part) for part in label]
    fits = (isinstance(label, int) and -(2**63) <= label < 2**64) or (isinstance(label, float) and math.isfinite(label))
    return label if fits else str(label)


def from_plain(label: Any) -> Any:
    return tuple(map(from_plain, label)) if isinstance(label, list) else label


def labels_to_json(naming: Naming, classes: np.ndarray, classes_by_default: np.ndarray) -> str | None:
    """None if there is nothing to keep, so that the file is the one that the command line would write."""
    kept: dict[str, Any] = {}
    if naming.labels:
        kept["columns"] = [[name, to_plain(label)] for name, label in naming.labels.items()]
    if naming.texts:
        kept["text_columns"] = sorted(naming.texts)
    values = [to_plain(label) for label in (classes.view(np.int64) if classes.dtype.kind in "Mm" else classes)]
    if classes.dtype.kind in "Mm" or json.dumps(values) != json.dumps(list(map(to_plain, classes_by_default))):
        kept["classes"] = {"dtype": classes.dtype.str, "values": values}
    return json.dumps(kept) if kept else None


def labels_from_json(text: str | None) -> tuple[Naming, np.ndarray | None]:
    kept = json.loads(text or "{}")
    labels = {name: from_plain(label) for name, label in kept.get("columns", [])}
    naming = Naming(labels, frozenset(kept.get("text_columns", [])))
    if "classes" not in kept:
        return naming, None
    values = kept["classes"]["values"]
    return naming, np.fromiter(map(from_plain, values), kept["classes"]["dtype"], len(values))
