"""The lines of the quality benchmark: each table's scores, the means beside their targets, and the changes."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from bench.quality_runs import SORTAL, Method, Score
from bench.quality_tables import GENERATED

FREE, TOLD = str(Method(SORTAL, told_k=False)), str(Method(SORTAL, told_k=True))
MEAN_ARI_TARGETS = {
    ("numeric", FREE): 0.40,
    ("mixed", FREE): 0.28,
    ("classic", FREE): 0.85,
    ("numeric", TOLD): 0.35,
    ("mixed", TOLD): 0.28,
    ("classic", TOLD): 0.88,
}
SUITE_CPU_SECONDS_TARGET = 10
ARI_SLACK = 0.03  # How far a generated table's ARI may fall below the true model's.
K_SLACK = {"faint": 0.1}  # The share by which K may be out, in a family whose classes overlap.

# Smaller differences between two runs are not listed.
NOTABLE_ARI = 0.005
NOTABLE_CPU_RATIO = 1.5
NOTABLE_CPU_SECONDS = 0.2


def meets_target(score: Score) -> bool | None:
    """None for a run that has no target of its own."""
    if score.best_ari is None or score.method != FREE:
        return None
    slack = K_SLACK.get(score.table.split()[0], 0) * score.true_k
    return abs(score.k - score.true_k) <= slack and score.ari >= score.best_ari - ARI_SLACK


def classes_text(score: Score) -> str:
    if score.failure:
        return "failed"
    return f"{score.k}/{score.parts}" if score.parts not in (None, score.k) else str(score.k)


def heading(methods: Sequence[Method]) -> str:
    names = "".join(f" | {method!s:>23}" for method in methods)
    columns = f" | {'K':>9} {'ARI':>6} {'CPU s':>6}" * len(methods)
    return f"{'':44}{names}\n{'Group':10}{'Table':24}{'K':>4} {'Best':>5}{columns}"


def table_line(scores: Sequence[Score]) -> str:
    """One table's line, from each method's score on it."""
    first = scores[0]
    best = "" if first.best_ari is None else f"{first.best_ari:.2f}"
    cells = "".join(f" | {classes_text(score):>9} {score.ari:6.3f} {score.cpu_seconds:6.2f}" for score in scores)
    verdict = "  MISSED" if any(meets_target(score) is False for score in scores) else ""
    failures = "".join(f"\n    {score.method}: {score.failure}" for score in scores if score.failure)
    return f"{first.group:10}{first.table:24}{first.true_k:4} {best:>5}{cells}{verdict}{failures}"


def by_group_and_method(scores: Sequence[Score]) -> dict[tuple[str, str], list[Score]]:
    groups: dict[tuple[str, str], list[Score]] = {}
    for score in scores:
        groups.setdefault((score.group, score.method), []).append(score)
    return groups


def mean_ari(scores: Sequence[Score]) -> float:
    return fmean(score.ari for score in scores)


def cpu_seconds(scores: Sequence[Score]) -> float:
    return sum(score.cpu_seconds for score in scores)


def mean_lines(scores: Sequence[Score]) -> Iterator[str]:
    yield f"{'Group':10}{'Method':24}{'Tables':>6} {'Mean ARI':>9} {'CPU s':>8}  Target"
    for (group, method), members in by_group_and_method(scores).items():
        ari, target = mean_ari(members), ""
        if (group, method) == (GENERATED, FREE):
            target = f"met on {sum(meets_target(score) is True for score in members)} of {len(members)}"
        elif least := MEAN_ARI_TARGETS.get((group, method)):
            target = f"{least:.2f} {'met' if ari >= least else 'MISSED'}"
        yield f"{group:10}{method:24}{len(members):6} {ari:9.3f} {cpu_seconds(members):8.2f}  {target}".rstrip()
    if suite := [score for score in scores if score.group != GENERATED and score.method == FREE]:
        seconds = cpu_seconds(suite)
        verdict = "met" if seconds <= SUITE_CPU_SECONDS_TARGET else "MISSED"
        yield f"{'suite':10}{FREE:24}{len(suite):6} {'':9} {seconds:8.2f}  {SUITE_CPU_SECONDS_TARGET} s {verdict}"


def differs(old: Score, new: Score) -> bool:
    quicker, slower = sorted([old.cpu_seconds, new.cpu_seconds])
    in_time = slower > NOTABLE_CPU_RATIO * quicker and slower - quicker > NOTABLE_CPU_SECONDS
    return in_time or old.k != new.k or abs(old.ari - new.ari) >= NOTABLE_ARI


def change_text(old: Sequence[Score], new: Sequence[Score]) -> str:
    before, after = mean_ari(old), mean_ari(new)
    seconds = f"CPU s {cpu_seconds(old):6.2f} -> {cpu_seconds(new):6.2f}"
    return f"ARI {before:6.3f} -> {after:6.3f} ({after - before:+.3f})  {seconds}"


def change_lines(earlier: Sequence[Score], scores: Sequence[Score]) -> Iterator[str]:
    """The runs that differ, the greatest loss first, and then the means of the runs that both lists have."""
    saved = {(score.group, score.table, score.method): score for score in earlier}
    old = {score: saved[key] for score in scores if (key := (score.group, score.table, score.method)) in saved}
    changed = sorted((new for new in old if differs(old[new], new)), key=lambda new: new.ari - old[new].ari)
    yield f"{len(changed)} of the {len(old)} runs in common differ"
    for new in changed:
        classes = f"K {classes_text(old[new])} -> {classes_text(new)} (true {new.true_k})"
        yield f"{new.group:10}{new.table:24}{new.method:24}{change_text([old[new]], [new])}  {classes}"
    for (group, method), members in by_group_and_method(list(old)).items():
        yield f"{group:10}{f'all {len(members)}':24}{method:24}{change_text([old[new] for new in members], members)}"
