#!/usr/bin/env python3
"""Write outbreak.fa and outbreak.csv in FOLDER: 72 made-up genomes of 3 lineages, each with 2 clades."""

import random
import sys
from pathlib import Path

SITES = 480
WARDS = ["east", "north", "south", "west"]


def mutated(genome: list[str], changes: int, draws: random.Random) -> list[str]:
    child = genome.copy()
    for site in draws.sample(range(SITES), changes):
        child[site] = draws.choice([base for base in "ACGT" if base != genome[site]])
    return child


def main(folder: Path) -> None:
    draws = random.Random(1)
    root = draws.choices("ACGT", k=SITES)
    isolates = []
    for lineage in "ABC":
        founder = mutated(root, 30, draws)
        for clade in "12":
            ancestor, ward = mutated(founder, 14, draws), draws.choice(WARDS)
            for _ in range(12):
                genome, gap = mutated(ancestor, 1, draws), draws.randrange(SITES - 10)
                genome[gap : gap + 10] = "N" * 10
                isolates.append(("".join(genome), lineage + clade, draws.choice([ward] * 12 + WARDS)))
    draws.shuffle(isolates)
    with (folder / "outbreak.fa").open("w") as fasta, (folder / "outbreak.csv").open("w") as table:
        print("isolate,clade,ward", file=table)
        for number, (letters, clade, ward) in enumerate(isolates, 1):
            print(f">iso{number}", *(letters[at : at + 80] for at in range(0, SITES, 80)), sep="\n", file=fasta)
            print(f"iso{number},{clade},{ward}", file=table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
