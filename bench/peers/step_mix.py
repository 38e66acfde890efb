"""Cluster a CSV with StepMix at its default settings, with K chosen by BIC."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from stepmix.stepmix import StepMix
from stepmix.utils import get_mixed_descriptor

from bench.peers.common import is_real, make_parser, read_table, sweep_k


def model_of(column: pd.Series) -> str:
    """Name the plainest model that takes the column, since the plainer ones are quicker."""
    kind = "gaussian_diag" if is_real(column) else "binary" if len(column.cat.categories) <= 2 else "categorical"
    return f"{kind}_nan" if column.hasnans else kind


def main() -> None:
    args = make_parser(__doc__).parse_args()
    table = read_table(args)
    groups: dict[str, list[str]] = {}
    for name, column in table.items():
        groups.setdefault(model_of(column), []).append(str(name))
    numbers = table.apply(lambda column: column if is_real(column) else column.cat.codes.where(column.notna()))
    data, measurement = get_mixed_descriptor(numbers.astype(float), **groups)

    def fit(k: int) -> tuple[Callable[[], float], np.ndarray]:
        model = StepMix(k, measurement=measurement, n_init=args.starts, random_state=args.seed, progress_bar=0)
        return lambda: model.bic(data), model.fit(data).predict(data)

    sweep_k(args, fit)


if __name__ == "__main__":
    main()
