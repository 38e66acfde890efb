"""`anomaly` finds the rows that were planted as errors, although the model was fitted to them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

SOUND = 1500


@pytest.fixture(scope="module")
def dirty(fit, tmp_path_factory):
    """Three groups, then 45 rows whose sizes were all entered as 0, then 5 with one size ten times too large."""
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=SOUND + 50)
    table = pd.DataFrame(rng.normal(10 + 4 * groups[:, None], 1, (len(groups), 3)).round(2), columns=list("xyz"))
    table["kind"] = np.array(list("abc"))[np.where(rng.random(len(groups)) < 0.95, groups, (groups + 1) % 3)]
    table["shade"] = rng.choice(["dark", "light"], len(groups))
    table.loc[SOUND : SOUND + 44, list("xyz")] = 0
    table.loc[SOUND + 45 :, "y"] *= 10
    path = tmp_path_factory.mktemp("dirty") / "table.csv"
    table.round(2).to_csv(path, index=False)
    return table.round(2), fit(path).folder


def predicted(sortal, folder, table, *options):
    return pd.read_csv(io.StringIO(sortal("predict", folder, "-", *options, input=table.to_csv(index=False)).stdout))


def test_errors_come_first_even_if_they_are_tied(sortal, dirty):
    table, folder = dirty
    anomaly = predicted(sortal, folder, table)["anomaly"]
    assert anomaly[SOUND:].min() > anomaly[:SOUND].max()


def test_unseen_values_are_strangest_and_missing_ones_are_not(sortal, dirty):
    table, folder = dirty
    rows = pd.concat([table, pd.DataFrame({"kind": ["new", None], "shade": ["new", None]})])
    found = predicted(sortal, folder, rows.assign(spare=1))
    assert found["anomaly"].idxmax() == len(table) and found["log_likelihood"][len(table)] == pytest.approx(0, abs=1e-5)
    assert found["anomaly"].iloc[-1] < found["anomaly"][:SOUND].quantile(0.9)


def test_it_is_the_last_column_and_does_not_depend_on_the_batch(sortal, dirty):
    table, folder = dirty
    few = predicted(sortal, folder, table[-3:], "--memberships", "--surprises", "1")
    assert few.columns[-1] == "anomaly"
    assert list(few["anomaly"]) == list(predicted(sortal, folder, table)["anomaly"][-3:])


def test_a_model_of_format_1_gives_it(sortal):
    fixtures = Path(__file__).parent / "fixtures"
    done = sortal("predict", fixtures / "format_1_model.json", fixtures / "format_1_rows.csv")
    anomaly = pd.read_csv(io.StringIO(done.stdout))["anomaly"]
    assert np.isfinite(anomaly).all() and anomaly.min() > 0 and anomaly.nunique() > 5
