"""Surveys with covariates and outcomes, drawn from a known model, and how often a fit's intervals hold the truth."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import norm

ITEMS = 10
# For each class and item: the chances of its three values. The classes overlap, at an entropy near 0.7.
LEANINGS = np.array([[0] * ITEMS, [1, 1, 2, 2, 0] * 2, [2, 2, 0, 1, 2] * 2])
CHANCES = np.where(LEANINGS[..., None] == np.arange(3), 0.62, 0.19)
TERMS = [(None, None), ("x", None), ("group", "b"), ("group", "c")]
COEFFICIENTS = np.array([[0, 0, 0, 0], [-0.6, 0.8, 0.5, -0.4], [-1.3, -0.6, 0.0, 0.6]])
MEANS = np.array([0.0, 1.0, -0.5])
PASSES = np.array([0.3, 0.5, 0.8])
OPTIONS = ["--classes", "3", "--covariates", "x,group", "--outcomes", "score,passed"]
Z_95 = norm.ppf(0.975)


def draw_population(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    x, group = rng.normal(size=rows).round(3), rng.integers(3, size=rows)
    shares = softmax(np.column_stack([np.ones(rows), x, group == 1, group == 2]) @ COEFFICIENTS.T, axis=1)
    classes = (rng.random((rows, 1)) > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)
    bounds = CHANCES.cumsum(axis=2)
    items = {
        f"q{item + 1}": 1 + (rng.random((rows, 1)) > bounds[classes, item, :-1]).sum(axis=1) for item in range(ITEMS)
    }
    others = {
        "x": x,
        "group": pd.Categorical.from_codes(group, pd.Index(["a", "b", "c"])),
        "score": (MEANS[classes] + rng.normal(size=rows)).round(3),
        "passed": pd.Categorical.from_codes((rng.random(rows) < PASSES[classes]).astype(int), pd.Index(["no", "yes"])),
    }
    return pd.DataFrame(items | others)


def draw_survey(rng: np.random.Generator, rows: int, weighted: bool = False) -> pd.DataFrame:
    """With weights, the chance of being drawn depends on an item and an outcome, so a fit without them is biased."""
    if not weighted:
        return draw_population(rng, rows)
    people = draw_population(rng, 5 * rows)
    chances = 0.12 * np.where(people["q1"] == 1, 1, 2.5) * np.where(people["score"] > 0.5, 2.5, 1)
    return people.assign(weight=1 / chances)[rng.random(len(people)) < chances].head(rows)


def intervals_hold(summary: Mapping[str, Any]) -> Iterator[tuple[str, bool]]:
    """For each 95% interval in a fit's summary.json: its kind, and whether it holds the truth.

    The planted classes differ so much in size that a fit numbers them as they are numbered here.
    """

    def holds(line: Mapping[str, Any], key: str, truth: float) -> bool:
        return bool(abs(line[key] - truth) <= Z_95 * line["standard_error"])

    for line in summary["covariates"]:
        truth = COEFFICIENTS[line["class"] - 1, TERMS.index((line["column"], line["value"]))]
        yield "coefficients", holds(line, "coefficient", truth)
    for line in summary["outcomes"]:
        if "mean" in line:
            yield "outcome means", holds(line, "mean", MEANS[line["class"] - 1])
        elif line["value"] == "yes":
            yield "outcome shares", holds(line, "share", PASSES[line["class"] - 1])
    for line in summary["estimates"]:
        if line["figure"] == "size":
            yield "class sizes", holds(line, "estimate", SIZES[line["class"] - 1])
        else:
            truth = CHANCES[line["class"] - 1, int(line["column"][1:]) - 1, int(line["value"]) - 1]
            yield "item shares", holds(line, "estimate", truth)


def population_sizes() -> np.ndarray:
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    terms = np.array([[[1, x, group == 1, group == 2] for x in nodes] for group in range(3)])
    sizes: np.ndarray = weights @ softmax(terms @ COEFFICIENTS.T, axis=2).mean(axis=0) / weights.sum()
    return sizes


SIZES = population_sizes()
