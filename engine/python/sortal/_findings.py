"""The tables of a latent class analysis, as frames."""

from typing import Any

import pandas as pd

from sortal import _core
from sortal._estimator import Estimator

COEFFICIENT_FIGURES = ["coefficient", "standard_error", "p_value", "odds_ratio", "odds_ratio_low", "odds_ratio_high"]


class Findings(Estimator):
    """A class is its place, as in `labels_`."""

    @property
    def log_likelihood_(self) -> float:
        """Of a fit by maximum likelihood."""
        if "log_likelihood" not in getattr(self, "summary_", {}):
            raise AttributeError('only a fit with `estimate="ml"` has a log-likelihood; `score` gives that of any rows')
        return float(self.summary_["log_likelihood"])

    def estimates(self) -> pd.DataFrame:
        """Each class's "size", and its "share" of each value or its "mean" and "deviation", with standard errors."""
        keys = ["class", "figure", "column", "value"]
        return self._findings("estimates", '`estimate="ml"`', keys, ["estimate", "standard_error"])

    def coefficients(self) -> pd.DataFrame:
        """Of the covariates: the log of the odds of each class against class 0. The intercept has no `column`."""
        return self._findings("covariates", "`covariates`", ["class", "column", "value"], COEFFICIENT_FIGURES)

    def outcome_estimates(self) -> pd.DataFrame:
        """Each outcome's `mean`, or the `share` of each `value`, in each class, with the BCH correction."""
        return self._findings(
            "outcomes", "`outcomes`", ["column", "class", "value"], ["mean", "share", "standard_error"]
        )

    def tests(self) -> pd.DataFrame:
        """Wald's tests that a covariate has no effect, and that an outcome is equal in all classes."""
        keys = ["column", "role", "degrees_of_freedom"]
        return self._findings("tests", "`covariates` or `outcomes`", keys, ["statistic", "p_value"])

    def classification(self) -> pd.DataFrame:
        """Each class's `average_probability` under each label, and the `share_of_class` with that label."""
        figures = ["average_probability", "share_of_class"]
        needs = 'at most 100 classes, and `estimate="ml"` or `outcomes`,'
        return self._findings("classification", needs, ["label", "class"], figures)

    def _findings(self, name: str, needs: str, keys: list[str], figures: list[str]) -> pd.DataFrame:
        self.report()
        if name not in self.summary_:
            raise _core.UsageError(f"only a fit with {needs} has this to say")
        places = {int(own): place for place, own in enumerate(self.class_names_)}

        def cell(key: str, value: Any) -> Any:
            if value is None:
                return None
            return places[value] if key in ("class", "label") else self._label_of(value) if key == "column" else value

        columns = keys + figures
        lines = [[cell(key, record.get(key)) for key in columns] for record in self.summary_[name]]
        whole = {key: int for key in keys if key in ("class", "label", "degrees_of_freedom")}
        return pd.DataFrame(lines, columns=columns, dtype=object).astype(whole | dict.fromkeys(figures, float))
