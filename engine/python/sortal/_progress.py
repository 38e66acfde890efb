"""Progress of a search."""

import sys
from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """The best classification so far. While `rows` is below `total_rows`, it describes a sample."""

    seconds: float
    rows: int
    total_rows: int
    n_classes: int
    bits: float

    def __str__(self) -> str:
        rows = f"a sample of {self.rows:,}" if self.rows < self.total_rows else f"all {self.rows:,}"
        return f"Searching, {self.seconds:.1f} s: K={self.n_classes}, {self.bits:,.0f} bits on {rows} rows"


class ProgressLog:
    """Prints to standard error, at most once a second."""

    def __init__(self) -> None:
        self.next_seconds = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds >= self.next_seconds:
            print(progress, file=sys.stderr, flush=True)
            self.next_seconds = progress.seconds + 1


def progress_hook(verbose: bool | Callable[[Progress], object]) -> Callable[..., object] | None:
    if not verbose:
        return None
    listener = verbose if callable(verbose) else ProgressLog()
    return lambda *fields: listener(Progress(*fields))
