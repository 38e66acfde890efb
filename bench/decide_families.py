"""Three families of influence diagrams that scale, and pyAgrum's time on them.

  pig    SIZE treat-or-pass decisions about a hidden, changing state
  tests  SIZE optional noisy tests of a hidden class, then one action
  chain  20 decisions about a fully seen state with SIZE values (4 actions)

pig and tests draw every no-forgetting arc. chain leaves them implied: they cannot change its value, and drawing them
would need tables of SIZE**20 cells.

Usage: decide_families.py write FILE FAMILY SIZE, or decide_families.py solve FILE
"""

import json
import random
import sys
import time
from itertools import pairwise

import pyagrum as gum

RNG = random.Random(1)


def chance(g: gum.InfluenceDiagram, name: str, size: int, parents: list[str], table: list[float]) -> None:
    """The node's own value varies fastest in the table, then the first parent."""
    g.addChanceNode(gum.LabelizedVariable(name, name, size))
    for parent in parents:
        g.addArc(parent, name)
    g.cpt(name).fillWith(table)


def decision(g: gum.InfluenceDiagram, name: str, size: int, parents: list[str]) -> None:
    g.addDecisionNode(gum.LabelizedVariable(name, name, size))
    for parent in parents:
        g.addArc(parent, name)


def utility(g: gum.InfluenceDiagram, name: str, parents: list[str], table: list[float]) -> None:
    g.addUtilityNode(gum.LabelizedVariable(name, name, 1))
    for parent in parents:
        g.addArc(parent, name)
    g.utility(name).fillWith(table)


def row(size: int) -> list[float]:
    cuts = [0, *sorted(RNG.sample(range(1, 10_000), size - 1)), 10_000]
    return [(high - low) / 10_000 for low, high in pairwise(cuts)]


def pig(g: gum.InfluenceDiagram, size: int) -> None:
    chance(g, "h0", 2, [], [0.1, 0.9])
    known: list[str] = []
    for i in range(size):
        chance(g, f"t{i}", 2, [f"h{i}"], [0.8, 0.2, 0.1, 0.9])
        decision(g, f"d{i}", 2, [*known, f"t{i}"])
        known += [f"t{i}", f"d{i}"]
        chance(g, f"h{i + 1}", 2, [f"h{i}", f"d{i}"], [0.5, 0.5, 0.1, 0.9, 0.9, 0.1, 0.2, 0.8])
        utility(g, f"c{i}", [f"d{i}"], [-100, 0])
    utility(g, "sale", [f"h{size}"], [300, 1000])


def tests(g: gum.InfluenceDiagram, size: int) -> None:
    chance(g, "kind", 4, [], [0.4, 0.3, 0.2, 0.1])
    known: list[str] = []
    for i in range(size):
        decision(g, f"m{i}", 2, known)
        taken = [p for _ in range(4) for p in [*row(2), 0]]
        chance(g, f"r{i}", 3, ["kind", f"m{i}"], [0, 0, 1] * 4 + taken)
        utility(g, f"c{i}", [f"m{i}"], [0, -2])
        known += [f"m{i}", f"r{i}"]
    decision(g, "act", 4, known)
    utility(g, "gain", ["kind", "act"], [100 * (a == k) for a in range(4) for k in range(4)])


def chain(g: gum.InfluenceDiagram, size: int) -> None:
    chance(g, "s0", size, [], row(size))
    for i in range(20):
        decision(g, f"d{i}", 4, [f"s{i}"])
        utility(g, f"u{i}", [f"s{i}", f"d{i}"], [RNG.randint(0, 100) for _ in range(4 * size)])
        chance(g, f"s{i + 1}", size, [f"s{i}", f"d{i}"], [p for _ in range(4 * size) for p in row(size)])


def optimum(diagram: gum.InfluenceDiagram) -> float:
    engine = gum.ShaferShenoyLIMIDInference(diagram)
    engine.makeInference()
    return float(engine.MEU()["mean"])


def main(action: str, path: str, family: str = "", size: str = "0") -> None:
    if action == "write":
        diagram = gum.InfluenceDiagram()
        {"pig": pig, "tests": tests, "chain": chain}[family](diagram, int(size))
        diagram.saveBIFXML(path)
        return
    start = time.perf_counter()
    value = optimum(gum.loadID(path))
    print(json.dumps({"expected_utility": value, "seconds": {"all": time.perf_counter() - start}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
