"""A model holds its columns' names and values as text. This keeps what they were in the user's table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from sortal import _core
from sortal._messages import warn
from sortal._tables import Table, numbered
from sortal._values import typed_values, values_of


@dataclass(frozen=True)
class Naming:
    # Each feature's label, by its name in the model. Empty if the names say it all, or if the table had no labels.
    labels: Mapping[str, Any] = field(default_factory=dict)
    # The columns that were text, although their values all read as numbers or as truth values.
    texts: frozenset[str] = frozenset()

    @cached_property
    def counts_from_0(self) -> bool:
        """Whether the labels are pandas' default. The model then numbers the columns from 1, as if they had none."""
        return bool(self.labels) and all(
            isinstance(label, Integral) and name == str(label + 1) for name, label in self.labels.items()
        )

    def explained(self, notes: list[str]) -> list[str]:
        return [f"{note} This counts the columns from 1." for note in notes] if notes and self.counts_from_0 else notes


def naming_of(table: Table, model: _core.Model) -> Naming:
    if table.sparse or any(column.width for column in model.columns()):
        return Naming()
    columns = model.columns()[: table.width]
    texts = frozenset(
        column.name
        for place, column in enumerate(columns)
        if column.values and typed_values(values_of(column)).dtype != object and table.holds_text(place)
    )
    if table.labels is None:
        return Naming(texts=texts)
    uses = Counter(table.labels)
    labels = {
        column.name: label if uses[label] == 1 else column.name
        for column, label in zip(columns, table.labels, strict=True)
        if column.feature
    }
    plain = list(labels) != numbered(len(labels)) and all(
        isinstance(label, str) and name == label for name, label in labels.items()
    )
    return Naming({} if plain else labels, texts)


def all_integers(labels: Sequence[Any]) -> bool:
    return all(isinstance(label, Integral) for label in labels)


def match_by_label(table: Table, features: list[str], named: bool, naming: Naming) -> bool:
    """Give the table's columns the model's names for their labels. False if only their positions can match them."""
    if table.columns is None:
        return True
    if table.labels is None:
        return False
    if named and table.named and not naming.counts_from_0:
        return True
    own_labels = list(naming.labels.values()) if naming.labels else features if named else range(len(features))
    # As text, since Arrow and polars turn the label 0 into "0".
    name_of = dict(zip(map(str, own_labels), features, strict=True))
    texts = [str(label) for label in table.labels]
    own, given = set(name_of), set(texts)
    if not named and not all_integers(table.labels):
        return given <= set(features)
    if not named:
        if table.named and given == own:
            warn(["The model's columns have no labels, so these are matched by position, not by number."], depth=4)
        matched = table.named and given < own
    elif all_integers(own_labels) and all_integers(table.labels):
        matched = bool(given & own)
    else:
        matched = given > own or (table.named and given <= own)
    if matched:
        table.columns.names = [name_of.get(text, f"other {text}" if text.isdigit() else text) for text in texts]
    return matched


def classes_from_names(model: _core.Model, naming: Naming) -> np.ndarray:
    as_text = any(not column.feature and column.name in naming.texts for column in model.columns())
    return typed_values(model.class_names(), as_text)
