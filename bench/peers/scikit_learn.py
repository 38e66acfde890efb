"""Cluster a CSV with scikit-learn: KMeans, or diagonal Gaussian mixtures with K chosen by BIC.

Neither takes categories or missing values. Real columns are median-imputed and standardised, and categories are
one-hot encoded, with one column for a pair of values. The matrix is float32, and building it is not timed.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from bench.peers.common import is_real, make_parser, read_table, sweep_k


def encode(column: pd.Series) -> np.ndarray:
    """Return the column as a rows-by-features block of numbers."""
    if is_real(column):
        values = column.fillna(column.median()).to_numpy()
        return ((values - values.mean()) / values.std()).astype(np.float32)[:, np.newaxis]
    levels = len(column.cat.categories)
    kept = np.arange(1 if levels == 2 and not column.hasnans else 0, levels)
    return column.cat.codes.to_numpy()[:, np.newaxis] == kept


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--model", choices=["kmeans", "mixture"], required=True)
    args = parser.parse_args()
    if args.model == "kmeans" and args.kmin != args.kmax:
        parser.exit(1, "KMeans cannot choose K\n")
    matrix = np.hstack([encode(column) for _, column in read_table(args).items()], dtype=np.float32)

    def fit(k: int) -> tuple[Callable[[], float], np.ndarray]:
        if args.model == "kmeans":
            model = KMeans(k, n_init=args.starts, random_state=args.seed)
        else:
            model = GaussianMixture(k, covariance_type="diag", n_init=args.starts, random_state=args.seed)
        return lambda: model.bic(matrix), model.fit_predict(matrix)

    sweep_k(args, fit)


if __name__ == "__main__":
    main()
