"""Random influence diagrams that draw every no-forgetting arc, as pyAgrum objects."""

import math
import random
from itertools import pairwise

import numpy as np
import pyagrum as gum


def distribution(rng: random.Random, size: int) -> list[float]:
    """Multiples of 1/20, so the file's six digits hold them; some are zero."""
    cuts = [0, *sorted(rng.randint(0, 20) for _ in range(size - 1)), 20]
    return [(high - low) / 20 for low, high in pairwise(cuts)]


def generate(rng: random.Random) -> gum.InfluenceDiagram:
    kinds = ["c"] * rng.randint(2, 10) + ["d"] * rng.randint(1, 4)
    rng.shuffle(kinds)
    diagram = gum.InfluenceDiagram()
    names: list[str] = []
    known: list[str] = []
    for index, kind in enumerate(kinds):
        name, size = f"{kind}{index}", rng.choice([2, 2, 3, 3, 4])
        variable = gum.LabelizedVariable(name, name, [f"s{i}" for i in range(size)])
        if kind == "d":
            diagram.addDecisionNode(variable)
            hidden = [other for other in names if other not in known]
            known += rng.sample(hidden, min(len(hidden), rng.randint(0, 2)))
            for parent in known:
                diagram.addArc(parent, name)
            known.append(name)
        else:
            diagram.addChanceNode(variable)
            for parent in rng.sample(names, min(len(names), rng.randint(0, 3))):
                diagram.addArc(parent, name)
            rows = diagram.cpt(name).domainSize() // size
            diagram.cpt(name).fillWith([p for _ in range(rows) for p in distribution(rng, size)])
        names.append(name)
    for index, decision in enumerate(name for name in names if name[0] == "d"):
        name = f"u{index}"
        diagram.addUtilityNode(gum.LabelizedVariable(name, name, 1))
        for parent in dict.fromkeys([*rng.sample(names, 2), decision]):
            diagram.addArc(parent, name)
        table = diagram.utility(name)
        table.fillWith([rng.randint(-100, 100) for _ in range(table.domainSize())])
    return diagram


def brute_force(diagram: gum.InfluenceDiagram) -> float:
    """Roll back the table of all worlds."""
    order: list[int] = []
    for decision in sorted(n for n in diagram.nodes() if diagram.isDecisionNode(n)):
        order += [n for n in [*diagram.parents(decision), decision] if n not in order]
    order += [n for n in diagram.nodes() if n not in order and diagram.isChanceNode(n)]
    shape = [diagram.variable(n).domainSize() for n in order]
    grid = dict(zip((diagram.variable(n).name() for n in order), np.indices(shape, sparse=True), strict=True))

    def spread(table: gum.Tensor) -> np.ndarray:
        return table.toarray()[tuple(grid.get(name, 0) for name in reversed(table.names))]

    utility = sum(spread(diagram.utility(n)) for n in diagram.nodes() if diagram.isUtilityNode(n))
    chance = math.prod(spread(diagram.cpt(n)) for n in order if diagram.isChanceNode(n))
    value = np.broadcast_to(utility * chance, shape)
    for node in reversed(order):
        value = value.max(axis=-1) if diagram.isDecisionNode(node) else value.sum(axis=-1)
    return float(value)
