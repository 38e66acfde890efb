"""Write survey.csv: a made-up survey of how people follow the news, in three kinds."""

import argparse
import csv
import math
import random
from pathlib import Path

# For traditional, online and avoiding readers: the chance of "yes".
HABITS = {
    "television": (0.90, 0.35, 0.25),
    "radio": (0.70, 0.20, 0.15),
    "newspaper": (0.60, 0.10, 0.05),
    "news_sites": (0.30, 0.90, 0.15),
    "podcasts": (0.10, 0.60, 0.05),
    "social_media": (0.15, 0.85, 0.50),
    "talks_politics": (0.70, 0.65, 0.10),
}
# The log of the odds against the first kind: a constant, for each year of age, and for a degree.
LOG_ODDS = ((0.0, 0.0, 0.0), (2.2, -0.06, 0.9), (0.6, -0.025, -0.7))
TRUST = (6.2, 5.4, 4.0)
VOTED = (0.85, 0.70, 0.40)


def person(draws: random.Random) -> dict[str, object]:
    age, degree = 18 + int(62 * draws.random()), draws.random() < 0.35
    odds = [math.exp(constant + slope * age + gain * degree) for constant, slope, gain in LOG_ODDS]
    kind = draws.choices(range(len(odds)), odds)[0]

    def answer(chance: float) -> str:
        return "" if draws.random() < 0.02 else "yes" if draws.random() < chance else "no"

    return {
        **{habit: answer(chances[kind]) for habit, chances in HABITS.items()},
        "age": age,
        "degree": "yes" if degree else "no",
        "trust": min(max(round(draws.gauss(TRUST[kind], 1.8)), 0), 10),
        "voted": answer(VOTED[kind]),
        # The young are harder to reach, so each stands for more people.
        "weight": round(1.75 - age / 65, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    draws = random.Random(args.seed)
    people: list[dict[str, object]] = []
    while len(people) < args.people:
        drawn = person(draws)
        if draws.random() < 0.5 / float(str(drawn["weight"])):
            people.append({"id": len(people) + 1, **drawn})
    with (args.folder / "survey.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(people[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(people)


if __name__ == "__main__":
    main()
