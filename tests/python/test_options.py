"""The engine's options as parameters, and their names in its messages."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from sortal import Classifier, Clusterer, SortalWarning, _core, load
from sortal._messages import SPELLINGS

WITHOUT_A_PARAMETER = {"report", "start"}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(2)
    kind = rng.integers(0, 2, (200, 1))
    return pd.DataFrame(np.where(rng.random((200, 8)) < 0.1 + 0.8 * kind, "yes", "no"), columns=list("abcdefgh"))


@pytest.mark.parametrize(("estimator", "task"), [(Clusterer, "fit"), (Classifier, "learn")])
def test_every_option_of_the_engine_is_a_parameter(estimator, task):
    names = {SPELLINGS.get(option, option) for option in set(_core.options_of(task)) - WITHOUT_A_PARAMETER}
    assert len(names) > 3 and names <= set(estimator().get_params())


def test_notes_name_parameters_wherever_they_appear(table):
    with pytest.warns(SortalWarning, match="`missing`"):
        model = Clusterer().fit(table.assign(a=table["a"].mask(table.index < 5, "N/A")))
    for text in (" ".join(model.summary_["notes"]), model.report().text, model.report().html):
        assert "`missing`" in text and "--missing" not in text


def test_an_update_keeps_the_choices_of_a_loaded_model_unless_others_are_set(table, tmp_path):
    Clusterer(objective="partition", dependencies="none").fit(table).save(tmp_path / "model.json")
    model = load(tmp_path / "model.json")
    options = model.update(table).summary_["options"]
    assert (options["objective"], options["dependencies"]) == ("partition", "none")
    options = model.set_params(dependencies="tree", all_columns=True, average=2).update(table).summary_["options"]
    assert (options["objective"], options["dependencies"], options["all_columns"]) == ("partition", "tree", True)
    assert model.averaged_.n_classes_ > model.n_classes_


def test_the_interpreter_outlives_a_limit_on_its_address_space():
    script = f"""
import resource, sys
sys.path[:] = {sys.path!r}
import numpy as np, sortal
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + (600 << 20)
resource.setrlimit(resource.RLIMIT_AS, (size, size))
rows = np.random.default_rng(1).normal(size=(3000, 4)) + 9 * (np.arange(3000) % 2)[:, None]
print([sortal.Clusterer(n_jobs=64, effort="quick").fit(rows).n_classes_ for _ in range(3)])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[2, 2, 2]\n", done.stderr
