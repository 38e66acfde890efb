"""Draw the comparison with the peers from one or more peers.json files; a later file's rows replace an earlier's."""

import argparse
import json
import math
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.outcome import Outcome

BLUE, GREY = "#0072b2", "#a6adb5"


def charged_seconds(outcome: Outcome) -> float:
    """Sortal is charged for its whole run, and a peer only for fitting."""
    return outcome.capped_at or (outcome.whole_seconds if outcome.program == "Sortal" else outcome.search_seconds) or 0


def caption(outcome: Outcome) -> str:
    if outcome.capped_at:
        return f"stopped at {outcome.capped_at:g} s"
    parts = [f"{charged_seconds(outcome):.3g} s"]
    if outcome.k is not None and not outcome.told_k:
        parts.append(f"K = {outcome.k}")
    if outcome.ari is not None:
        parts.append(f"ARI {outcome.ari:.2f}")
    elif outcome.bits is not None:
        parts.append(f"{outcome.bits:,.0f} bits")
    return ", ".join(parts)


def draw_table(axes: Axes, outcomes: list[Outcome], least: float) -> None:
    for place, outcome in enumerate(sorted(outcomes, key=charged_seconds)):
        seconds, colour = charged_seconds(outcome), BLUE if outcome.program == "Sortal" else GREY
        # A dot, since the length of a bar means nothing on a logarithmic scale.
        axes.plot([least, seconds], [place, place], ":", color=colour, linewidth=0.8)
        axes.plot(seconds, place, ">" if outcome.capped_at else "o", color=colour, markersize=8)
        axes.annotate(caption(outcome), (seconds, place), (8, 0), textcoords="offset points", va="center", size=8)
    names = [one.program + ("*" if one.told_k else "") for one in sorted(outcomes, key=charged_seconds)]
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_title(outcomes[0].table, loc="left", weight="bold", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def draw(outcomes: list[Outcome], path: Path) -> None:
    tables: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        if charged_seconds(outcome) > 0:
            tables.setdefault(outcome.table, []).append(outcome)
    if not tables:
        return
    seconds = [charged_seconds(outcome) for group in tables.values() for outcome in group]
    least = 10 ** math.floor(math.log10(min(seconds)))
    heights = [len(group) + 1 for group in tables.values()]
    figure = Figure(figsize=(8, 1 + 0.27 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(tables), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, group in zip(panels, tables.values(), strict=True):
        draw_table(axes, group, least)
    panels[-1].set(xscale="log", xlim=(least, max(seconds) * 10))
    panels[-1].xaxis.set_major_formatter("{x:g}")
    told = "  *Told the true K." if any(outcome.told_k for outcome in outcomes) else ""
    panels[-1].set_xlabel(f"Seconds: Sortal from CSV to written results, the peers fitting only.{told}")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "sortal"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("picture", type=Path, help="an .svg, .png or .pdf file to write")
    args = parser.parse_args()
    outcomes = [Outcome(**row) for path in args.results for row in json.loads(path.read_text())["outcomes"]]
    draw(list({(outcome.table, outcome.program): outcome for outcome in outcomes}.values()), args.picture)


if __name__ == "__main__":
    main()
