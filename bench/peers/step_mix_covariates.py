"""Fit a latent class regression with StepMix, from one start. The items are the columns whose names start with q."""

import argparse
import json
import time

import pandas as pd
from stepmix.stepmix import StepMix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("classes", type=int)
    parser.add_argument("covariates", nargs="+")
    args = parser.parse_args()
    table = pd.read_csv(args.data)
    items = table.filter(regex="^q").to_numpy() - 1
    terms = pd.get_dummies(table[args.covariates], drop_first=True).to_numpy(float)
    # Those of StepMix's own examples. Its default, plain gradient steps, is far slower to converge.
    newton = {"method": "newton-raphson", "intercept": True, "max_iter": 1, "lr": 1}
    model = StepMix(
        args.classes,
        measurement="categorical",
        structural="covariate",
        structural_params=newton,
        random_state=1,
        progress_bar=0,
    )
    began = time.perf_counter()
    model.fit(items, terms)
    seconds = time.perf_counter() - began
    print(json.dumps({"fit_seconds": seconds, "log_likelihood": model.score(items, terms) * len(items)}))


if __name__ == "__main__":
    main()
