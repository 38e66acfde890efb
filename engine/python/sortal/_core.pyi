from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

version: str

class InputError(ValueError): ...
class UsageError(ValueError): ...
class MachineError(OSError): ...

def spell_options(own: dict[str, str], /) -> None: ...
def available_threads() -> int: ...
def release_threads() -> None: ...

class Columns:
    names: list[str]
    def __init__(self) -> None: ...
    @staticmethod
    def from_stream(capsule: object, /) -> Columns: ...
    def add_objects(self, name: str, cells: list[object], blanks: tuple[object, ...], /) -> None: ...
    def add_array(
        self,
        name: str,
        format: str,
        items: np.ndarray,
        valid: np.ndarray | None = None,
        categories: list[str] | None = None,
        ordered: bool = False,
    ) -> None: ...
    def add_arrow(self, name: str, schema_capsule: object, array_capsule: object, /) -> None: ...

class TextFormat:
    encoding: str
    header: bool | None
    skip_rows: int
    header_rows: int | None
    sheet: str
    separator: str | None
    decimal_mark: str | None

class WeightKind:
    frequency: WeightKind
    sampling: WeightKind

class Store:
    sparse: Store
    plain: Store

class MatrixOptions:
    store: Store
    long: list[str]
    transpose: bool
    row_names: str
    column_names: str
    row_table: str

class ReadOptions:
    matrix: MatrixOptions
    format: TextFormat
    missing: list[str]
    missing_as_value: bool
    all_categorical: bool
    categorical: list[str]
    real: list[str]
    count: list[str]
    ordinal: list[str]
    counts_of: list[str]
    lists: list[str]
    ignore: list[str]
    describe: list[str]
    id: str
    weights: str
    weight_kind: WeightKind | None
    precision: list[tuple[str, float]]

class Input:
    reading: ReadOptions
    def __init__(self, columns: Columns, /) -> None: ...
    @staticmethod
    def from_files(paths: Sequence[str], /) -> Input: ...
    @staticmethod
    def from_sparse(
        shape: tuple[int, int],
        by_rows: bool,
        starts: np.ndarray,
        indices: np.ndarray,
        values: np.ndarray,
        beside: Columns,
        /,
    ) -> Input: ...

class Column:
    name: str
    type: str
    feature: bool
    modelled: bool
    width: int
    values: list[str]
    missing_is_value: bool

# Matrices come flat. The last part of an answer about rows is its notes.
class Model:
    def class_names(self) -> list[str]: ...
    def class_shares(self) -> list[float]: ...
    def parts(self) -> int: ...
    def notes(self) -> list[str]: ...
    def supervised(self) -> bool: ...
    def columns(self) -> list[Column]: ...
    # Column, value, figure in each class, overall figure.
    def profiles(self) -> list[tuple[str, str | None, list[float], float]]: ...
    # Labels, probability, log-likelihood, probability of a new class, memberships.
    def predict(
        self, input: Input, memberships: bool, threads: int, /
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, list[str]]: ...
    # The column's place, headings, answers.
    def ask(self, input: Input, column: str, threads: int, /) -> tuple[int, list[str], np.ndarray, list[str]]: ...
    # For each column, its rows and their values.
    def impute(
        self, input: Input, seed: int | None, threads: int
    ) -> tuple[list[tuple[np.ndarray, np.ndarray]], list[str]]: ...
    # Labels, values by column.
    def sample(self, rows: int, seed: int, only_class: int | None, threads: int) -> tuple[np.ndarray, np.ndarray]: ...
    def hierarchy(self, seed: int, /) -> list[list[int]]: ...
    # The two nodes, the bits lost, the classes under the new node.
    def merges(self) -> list[tuple[int, int, float, int]]: ...
    def merged(self, classes: int, /) -> Model: ...

# The labels are JSON.
def save(model: Model, path: str, labels: str | None) -> None: ...
def load(path: str, /) -> tuple[Model, str | None]: ...
def text_columns(capsule: object, /) -> list[bool]: ...
def find_columns(names: Sequence[str], columns: Sequence[Column], /) -> list[int | None]: ...

class FitOptions:
    def __init__(self) -> None: ...
    def __setattr__(self, name: str, value: object, /) -> None: ...

def options_of(task: str, /) -> list[str]: ...

class Resampling:
    resamples: int
    level: float
    effort: str
    seed: int
    def __init__(self) -> None: ...

class Supervision:
    def __init__(self, column: str, new_classes: bool, names: Sequence[str], /) -> None: ...

# Model, labels, parts, the labels' probability, summary as JSON, summary as text, report, levels, averaged model.
_Fitted: TypeAlias = tuple[Model, np.ndarray, np.ndarray, np.ndarray, str, str, str, list[list[int]], Model | None]
_Hook: TypeAlias = Callable[[float, int, int, int, float], object] | None

def cluster(input: Input, options: FitOptions, threads: int, progress: _Hook) -> _Fitted: ...
def learn(input: Input, given: Supervision, options: FitOptions, threads: int, progress: _Hook) -> _Fitted: ...
def update(model: Model, input: Input, options: FitOptions, threads: int, progress: _Hook) -> _Fitted: ...
def partition_bits(input: Input, labels: np.ndarray, options: FitOptions, threads: int, /) -> float: ...

# As JSON.
def criteria(
    input: Input, fewest: int, most: int, starts: int, ratio_resamples: int, options: FitOptions, threads: int, /
) -> str: ...

# The lines of the command's CSV file, but a class is its place.
def bootstrap(model: Model, input: Input, resampling: Resampling, threads: int, /) -> list[tuple[object, ...]]: ...

class Limits:
    steps: int
    cells: int
    states: int
    situations: int

class DecideOptions:
    path: str
    examples: list[str]
    reports: str
    look_ahead: bool
    stages: int | None
    without: list[str]
    beliefs: list[str]
    hypotheses: list[str]
    seen_at_end: list[str]
    tree: bool
    information: bool
    sensitivity: bool
    thresholds: bool
    why: list[str]
    given: list[str]
    runs: int
    truth: list[str]
    seed: int
    limits: Limits
    threads: int
    def __init__(self) -> None: ...

class Session:
    def __init__(self, options: DecideOptions, /) -> None: ...
    def warnings(self) -> list[str]: ...
    def summary(self, json: bool, /) -> str: ...
    def feed(self, text: str, /) -> str: ...
    def html(self) -> str: ...
    def bifxml(self) -> str: ...
    def graphviz(self) -> str: ...

# Actions, measurements, labels, [row][action, measure], [row][action's utility, plan's utility, each gain].
def plan_rows(
    model: Model, input: Input, utilities: str, costs: str, depth: int, threads: int, /
) -> tuple[list[str], list[str], np.ndarray, np.ndarray, np.ndarray, list[str]]: ...

# The table as CSV, and notes.
def tabulate_facts(paths: Sequence[str], rows: str, by_position: bool, /) -> tuple[str, list[str]]: ...
