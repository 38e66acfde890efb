"""The agreement of two partitions, without the second that importing scikit-learn takes."""

import numpy as np


def pairs_alike(labels: np.ndarray) -> int:
    counts = np.unique(labels, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


def adjusted_rand_index(first: np.ndarray, second: np.ndarray) -> float:
    """Hubert and Arabie's index (1985). Equal partitions have 1, even those of a single class."""
    if len(first) != len(second):
        raise ValueError(f"{len(first)} labels cannot be compared with {len(second)}")
    first, second = (np.unique(labels, return_inverse=True)[1] for labels in (first, second))
    in_first, in_second, in_both = pairs_alike(first), pairs_alike(second), pairs_alike(first * len(second) + second)
    if in_first == in_second == in_both:
        return 1.0
    by_chance = in_first * in_second / (len(first) * (len(first) - 1) // 2)
    return (in_both - by_chance) / ((in_first + in_second) / 2 - by_chance)
