"""Cluster a CSV with scikit-learn: KMeans, or Gaussian mixtures with K chosen by BIC.

Neither takes categories or missing values. Real columns are median-imputed and standardised, and categories are
one-hot encoded, with one column for a pair of values. Building the matrix is not timed. It is float32, except for full
covariances, which often cannot be factorised at that precision.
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
    parser.add_argument("--covariance", choices=["diag", "full"], default="diag")
    args = parser.parse_args()
    if args.model == "kmeans" and args.kmin != args.kmax:
        parser.exit(1, "KMeans cannot choose K\n")
    matrix = np.hstack([encode(column) for _, column in read_table(args).items()], dtype=np.float32)
    if args.covariance == "full":
        matrix = matrix.astype(np.float64)

    def fit(k: int) -> tuple[Callable[[], float], np.ndarray]:
        if args.model == "kmeans":
            model = KMeans(k, n_init=args.starts, random_state=args.seed)
        else:
            model = GaussianMixture(k, covariance_type=args.covariance, n_init=args.starts, random_state=args.seed)
        return lambda: model.bic(matrix), model.fit_predict(matrix)

    sweep_k(args, fit)


if __name__ == "__main__":
    main()
