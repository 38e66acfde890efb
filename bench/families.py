"""Write a table whose known classes are not independent normals or categories: PREFIX.csv and PREFIX.labels.

Prints the ARI of the true model's own rule, the best that any method can expect.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import special

from bench.agreement import adjusted_rand_index

Drawn = tuple[np.ndarray, np.ndarray, np.ndarray]  # cells, planted labels, the true model's labels


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.argmax(points @ centres.T - (centres**2).sum(1) / 2, 1)


def centres_and_labels(
    rng: Generator, rows: int, classes: int = 4, columns: int = 6, gap: float = 3
) -> tuple[np.ndarray, np.ndarray]:
    return rng.normal(0, gap, (classes, columns)), rng.integers(classes, size=rows)


def draw_codes(rng: Generator, chances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`chances` is [class][column][value]."""
    uniform = rng.random((len(labels), chances.shape[1]))
    codes = np.zeros(uniform.shape, int)
    for edge in np.moveaxis(chances.cumsum(2), 2, 0)[:-1]:
        codes += uniform > edge[labels]
    return codes


def likeliest(codes: np.ndarray, chances: np.ndarray, prior: np.ndarray | float = 1) -> np.ndarray:
    return (
        np.log(prior) + sum((codes == value) @ np.log(chances[:, :, value]).T for value in range(chances.shape[2]))
    ).argmax(1)


def blobs(rng: Generator, rows: int, classes: int) -> Drawn:
    """Round classes in the plane, at least five deviations apart."""
    centres = np.empty((0, 2))
    while len(centres) < classes:
        centre = rng.uniform(0, 7.5 * classes**0.5, 2)
        if (np.linalg.norm(centres - centre, axis=1) >= 5).all():
            centres = np.vstack([centres, centre])
    labels = rng.integers(classes, size=rows)
    points = centres[labels] + rng.normal(size=(rows, 2))
    return points.round(3), labels, nearest(points, centres)


def cigars(rng: Generator, rows: int) -> Drawn:
    """Three long parallel classes, tilted against the axes."""
    labels = rng.integers(3, size=rows)
    across = 8 * labels + rng.normal(size=rows)
    angle = rng.uniform(0.4, 1.1)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return (np.c_[30 * rng.normal(size=rows), across] @ turn).round(2), labels, np.clip((across / 8).round(), 0, 2)


def rings(rng: Generator, rows: int) -> Drawn:
    """Two rings with one centre, eight deviations apart."""
    labels = rng.integers(2, size=rows)
    radius = 8 * (labels + 1) + rng.normal(size=rows)
    angle = rng.uniform(0, 2 * np.pi, rows)
    return (radius[:, None] * np.c_[np.cos(angle), np.sin(angle)]).round(2), labels, (radius > 12).astype(int)


def crescents(rng: Generator, rows: int) -> Drawn:
    """Two half circles, each with one end inside the other."""

    def arc(label: np.ndarray | int, angle: np.ndarray) -> np.ndarray:
        return np.c_[label + (1 - 2 * label) * np.cos(angle), label / 2 + (1 - 2 * label) * np.sin(angle)]

    labels = rng.integers(2, size=rows)
    points = arc(labels, rng.uniform(0, np.pi, rows)) + 0.07 * rng.normal(size=(rows, 2))
    steps = np.linspace(0, np.pi, 100)
    return points.round(3), labels, nearest(points, np.vstack([arc(0, steps), arc(1, steps)])) // len(steps)


def factors(rng: Generator, rows: int, columns: int, gap: float = 0.6) -> Drawn:
    """Classes that share a covariance made of three factors."""
    centres, labels = centres_and_labels(rng, rows, 4, columns, gap)
    loadings = rng.normal(size=(3, columns)) / 3**0.5
    points = centres[labels] + rng.normal(size=(rows, 3)) @ loadings + 0.7 * rng.normal(size=(rows, columns))
    whiten = np.linalg.inv(np.linalg.cholesky(loadings.T @ loadings + 0.49 * np.eye(columns))).T
    return points.round(3), labels, nearest(points @ whiten, centres @ whiten)


def embedding(rng: Generator, rows: int) -> Drawn:
    """Ten topics as unit vectors in 128 columns, with a falling spectrum."""
    centres, labels = centres_and_labels(rng, rows, 10, 128, 0.6)
    white = centres[labels] + rng.normal(size=(rows, 128))
    points = (white * np.arange(1, 129) ** -0.5) @ np.linalg.qr(rng.normal(size=(128, 128)))[0]
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).round(4), labels, nearest(white, centres)


def one_class(points: np.ndarray) -> Drawn:
    return points.round(3), np.zeros(len(points), int), np.zeros(len(points), int)


def one_factor_none(rng: Generator, rows: int) -> Drawn:
    return one_class(rng.normal(size=(rows, 1)) + 0.7 * rng.normal(size=(rows, 20)))


def heavy_tails_none(rng: Generator, rows: int) -> Drawn:
    return one_class(rng.normal(size=(rows, 6)) / np.sqrt(rng.chisquare(4, (rows, 1)) / 4))


def heavy_tails(rng: Generator, rows: int) -> Drawn:
    centres, labels = centres_and_labels(rng, rows)
    points = centres[labels] + rng.standard_t(3, (rows, 6))
    return points.round(3), labels, np.argmin([np.log1p((points - centre) ** 2 / 3).sum(1) for centre in centres], 0)


def amounts(rng: Generator, rows: int) -> Drawn:
    """Gamma amounts, with a scale for each class."""
    centres, labels = centres_and_labels(rng, rows, gap=1.3)
    scales = 20 * np.exp(centres)
    points = rng.gamma(3, scales[labels])
    return points.round(2), labels, np.argmin([(3 * np.log(scale) + points / scale).sum(1) for scale in scales], 0)


def some_zeros(rng: Generator, rows: int) -> Drawn:
    """Log-normal amounts, of which a tenth are 0 whatever the class."""
    centres, labels = centres_and_labels(rng, rows)
    logs = centres[labels] + rng.normal(size=(rows, 6))
    kept = rng.random(logs.shape) >= 0.1
    return (
        (100 * np.exp(logs / 3) * kept).round(2),
        labels,
        np.argmin([(kept * (logs - centre) ** 2).sum(1) for centre in centres], 0),
    )


def row_totals(rng: Generator, rows: int) -> Drawn:
    """Counts of words or genes: each row has a size of its own."""
    centres, labels = centres_and_labels(rng, rows, columns=30, gap=0.8)
    shares = special.softmax(centres, 1)
    counts = rng.poisson(150 * shares[labels] * rng.lognormal(0, 0.4, (rows, 1)))
    return counts, labels, (counts @ np.log(shares).T).argmax(1)


def likert(rng: Generator, rows: int, classes: int, loading: float) -> Drawn:
    """Twenty five-point items, with one trait inside each class."""
    centres, labels = centres_and_labels(rng, rows, classes, 20, 0.9 if classes > 1 else 0.3)
    edges, noise = np.array([-99, -1.5, -0.5, 0.5, 1.5, 99]), (1 - loading**2) ** 0.5
    codes = np.digitize(
        centres[labels] + loading * rng.normal(size=(rows, 1)) + noise * rng.normal(size=(rows, 20)), edges[1:-1]
    )
    traits, weights = np.polynomial.hermite_e.hermegauss(11)
    below = special.ndtr((edges - centres[:, None, :, None] - loading * traits[:, None, None]) / noise)
    return (
        codes + 1,
        labels,
        likeliest(codes, np.diff(below).reshape(-1, 20, 5) + 1e-12, np.tile(weights, classes)) // 11,
    )


def categories(rng: Generator, rows: int, classes: int = 4, columns: int = 12, concentration: float = 0.8) -> Drawn:
    chances = rng.dirichlet([concentration] * 4, (classes, columns)) + 1e-12
    labels = rng.integers(classes, size=rows)
    codes = draw_codes(rng, chances, labels)
    return codes, labels, likeliest(codes, chances)


def one_hot(rng: Generator, rows: int, classes: int = 4) -> Drawn:
    codes, labels, best = categories(rng, rows, classes)
    return (codes[:, :, None] == np.arange(4)).reshape(rows, -1).astype(int), labels, best


def copied_columns(rng: Generator, rows: int) -> Drawn:
    codes, labels, best = categories(rng, rows)
    return np.c_[codes, 3 - codes[:, :2]], labels, best


def copied_rows(rng: Generator, rows: int) -> Drawn:
    """Each row three times, as after a join."""
    codes, labels, best = categories(rng, rows // 3)
    return np.tile(codes, (3, 1)), np.tile(labels, 3), np.tile(best, 3)


def faint(rng: Generator, rows: int) -> Drawn:
    """Forty overlapping classes in forty yes/no columns."""
    centres, labels = centres_and_labels(rng, rows, 40, 40, 0.8)
    chances = special.expit(np.stack([centres, -centres], 2))
    codes = draw_codes(rng, chances, labels)
    return codes, labels, likeliest(codes, chances)


FAMILIES: dict[str, tuple[Callable[[Generator, int], Drawn], int]] = {  # with the usual number of rows
    "cigars": (cigars, 600),
    "factors30": (partial(factors, columns=30), 1000),
    "one_factor_none": (one_factor_none, 2000),
    "factors100": (partial(factors, columns=100, gap=0.5), 10_000),
    "factors300": (partial(factors, columns=300, gap=0.3), 10_000),
    "embedding": (embedding, 10_000),
    "blobs20": (partial(blobs, classes=20), 2000),
    "blobs50": (partial(blobs, classes=50), 5000),
    "rings": (rings, 2000),
    "crescents": (crescents, 2000),
    "heavy_tails": (heavy_tails, 10_000),
    "heavy_tails_none": (heavy_tails_none, 10_000),
    "amounts": (amounts, 10_000),
    "some_zeros": (some_zeros, 30_000),
    "row_totals": (row_totals, 10_000),
    "likert_trait": (partial(likert, classes=3, loading=0.5), 10_000),
    "likert_none": (partial(likert, classes=1, loading=0.7), 10_000),
    "one_hot": (one_hot, 10_000),
    "one_hot_none": (partial(one_hot, classes=1), 10_000),
    "copied_columns": (copied_columns, 10_000),
    "copied_rows": (copied_rows, 6000),
    "thousand": (partial(categories, classes=1000, columns=60, concentration=0.3), 50_000),
    "faint": (faint, 100_000),
}


def write_family(name: str, rows: int, seed: int, prefix: Path) -> float:
    """Write the table and its labels, and return the true model's ARI."""
    import pandas as pd  # Slow to import, and not needed to list the families.

    cells, labels, best = FAMILIES[name][0](np.random.default_rng(seed), rows)
    pd.DataFrame(cells).add_prefix("x").to_csv(f"{prefix}.csv", index=False)
    np.savetxt(f"{prefix}.labels", labels, "%d")
    return adjusted_rand_index(labels, best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rows = options.rows or FAMILIES[options.family][1]
    print(f"{write_family(options.family, rows, options.seed, options.prefix):.4f}")


if __name__ == "__main__":
    main()
