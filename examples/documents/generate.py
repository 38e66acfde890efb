#!/usr/bin/env python3
"""Write headlines.mtx and headlines.columns in FOLDER: the words of 300 made-up headlines on 5 topics."""

import random
import sys
from collections import Counter
from pathlib import Path

TOPICS = [
    "storm flood rain wind coast warning river forecast",
    "match goal league coach final injury transfer fans",
    "shares bank rates profit market inflation merger debt",
    "vaccine trial doctors virus hospital drug patients study",
    "vote minister party poll election debate bill campaign",
]
# Every topic draws on these alike, the first ones most.
OTHER_WORDS = [f"word{number}" for number in range(1, 601)]


def main(folder: Path) -> None:
    draws = random.Random(1)
    shares = [1 / (rank + 10) for rank in range(len(OTHER_WORDS))]
    headlines = [
        Counter(draws.choices(draws.choice(TOPICS).split(), k=4) + draws.choices(OTHER_WORDS, shares, k=4))
        for _ in range(300)
    ]
    words = sorted(set().union(*headlines))
    entries = [
        f"{row} {words.index(word) + 1} {count}"
        for row, counts in enumerate(headlines, 1)
        for word, count in sorted(counts.items())
    ]
    head = ["%%MatrixMarket matrix coordinate integer general", f"{len(headlines)} {len(words)} {len(entries)}"]
    (folder / "headlines.mtx").write_text("\n".join(head + entries) + "\n")
    (folder / "headlines.columns").write_text("\n".join(words) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
