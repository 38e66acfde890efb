"""Published fits of textbook tables: poLCA's likelihoods, and mclust's agreement with the known species."""

import json
from collections.abc import Callable, Iterator
from functools import partial

from sklearn.metrics import adjusted_rand_score

from bench.process import measure
from bench.programs import SORTAL, run_sortal
from bench.trial import Trial, Verdict

# poLCA's maximum log-likelihood and BIC, by number of classes.
POLCA = {
    "carcinoma": {2: (-317.2568, 706.07), 3: (-293.7050, 697.14), 4: (-289.2858, 726.46)},
    "values": {2: (-504.4677, 1057.31)},
    "gss82": {2: (-2783.2680, 5658.73), 3: (-2754.5454, 5650.93)},
    "cheating": {2: (-440.0271, 931.94)},
    "election": {3: (-21311.5357, 43446.66)},
}
# The classes and ARI of mclust 6 at its defaults, and the options that leave Sortal the same columns.
MCLUST = {"iris": (2, 0.57, []), "wine": (3, 0.97, []), "penguins": (4, 0.82, ["--ignore", "island,sex"])}
ROUNDING = 0.01


def polca_target(name: str, trial: Trial) -> Iterator[Verdict]:
    published = POLCA[name]
    options = ["--range", f"{min(published)}-{max(published)}", "--seed", trial.seed + 1, "--json"]
    for row in json.loads(measure([SORTAL, "criteria", trial.real(name).csv, *options], trial.args.threads).stdout):
        for key, truth in zip(("log_likelihood", "bic"), published[row["k"]], strict=True):
            yield Verdict(f"{key}, K={row['k']}", f"{row[key]:.4f}", str(truth), abs(row[key] - truth) <= ROUNDING)


def mclust_figure(name: str, trial: Trial) -> Iterator[Verdict]:
    classes, their_ari, options = MCLUST[name]
    table = trial.real(name)
    fit = run_sortal(table.csv, [*options, "--seed", trial.seed + 1], trial.args.threads)
    ari = adjusted_rand_score(table.true_labels(), fit.labels)
    yield Verdict("K, ARI", f"{fit.k}, {ari:.3f} (mclust: {classes}, {their_ari})")


TEXTBOOK_TARGETS: dict[str, Callable[[Trial], Iterator[Verdict]]] = {
    **{f"{name}-polca": partial(polca_target, name) for name in POLCA},
    **{f"{name}-mclust": partial(mclust_figure, name) for name in MCLUST},
}
