#!/usr/bin/env python3
"""Generate the rooms of an imaginary office building, as a robot that explores it might record them.

Writes rooms.csv, and rooms.labels with the kind from which each room was drawn.
"""

import argparse
import csv
import random
from pathlib import Path

SHARE_OF_KIND = {"office": 50, "meeting room": 14, "bathroom": 10, "store room": 10, "kitchen": 7, "corridor": 9}
UNSEEN = 0.04  # The share of cells that the robot failed to record.

# For each attribute: its values, and then their weights in each kind of room, in the order above.
GRADED: dict[str, tuple[tuple[str, ...], list[tuple[int, ...]]]] = {
    "size": (
        ("small", "medium", "large"),
        [(55, 40, 5), (3, 37, 60), (85, 14, 1), (80, 18, 2), (25, 70, 5), (2, 8, 90)],
    ),
    "doors": (("one", "two", "many"), [(95, 4, 1), (45, 52, 3), (97, 2, 1), (96, 3, 1), (50, 47, 3), (1, 4, 95)]),
    "floor": (
        ("carpet", "tile", "concrete"),
        [(94, 4, 2), (92, 7, 1), (1, 97, 2), (5, 10, 85), (2, 95, 3), (60, 35, 5)],
    ),
    "chairs": (("none", "few", "many"), [(1, 96, 3), (1, 4, 95), (98, 1, 1), (80, 10, 10), (5, 55, 40), (88, 11, 1)]),
    # Paint has nothing to do with what a room is for.
    "wall_colour": (("white", "cream", "grey", "green"), [(45, 30, 15, 10)] * 6),
}
# For each object: the percentage of each kind of room that has one.
OBJECTS = {
    "window": (75, 70, 15, 3, 55, 10),
    "desk": (98, 4, 1, 6, 1, 1),
    "table": (15, 98, 1, 10, 90, 4),
    "terminal": (80, 20, 1, 4, 1, 1),
    "telephone": (92, 70, 1, 2, 15, 5),
    "filing_cabinet": (75, 4, 1, 45, 1, 4),
    "shelves": (65, 8, 8, 98, 75, 3),
    "blackboard": (30, 92, 1, 3, 5, 5),
    "projector": (2, 80, 1, 8, 1, 1),
    "sink": (1, 2, 99, 10, 98, 1),
    "mirror": (3, 1, 96, 2, 3, 3),
    "fridge": (3, 3, 1, 3, 95, 1),
    "fire_extinguisher": (2, 8, 2, 30, 80, 92),
}


def draw_room(kind: int, rng: random.Random) -> list[str]:
    cells = [rng.choices(values, weights[kind])[0] for values, weights in GRADED.values()]
    cells += ["yes" if 100 * rng.random() < percent[kind] else "no" for percent in OBJECTS.values()]
    return ["" if rng.random() < UNSEEN else cell for cell in cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rooms", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    names = list(SHARE_OF_KIND)
    kinds = rng.choices(range(len(names)), list(SHARE_OF_KIND.values()), k=args.rooms)
    args.folder.mkdir(parents=True, exist_ok=True)
    with (args.folder / "rooms.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["room", *GRADED, *OBJECTS])
        writer.writerows([f"room{number}", *draw_room(kind, rng)] for number, kind in enumerate(kinds, 1))
    (args.folder / "rooms.labels").write_text("".join(f"{names[kind]}\n" for kind in kinds))


if __name__ == "__main__":
    main()
