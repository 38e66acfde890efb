"""One column written twice, in two codes."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table(planted, tmp_path):
    """A grade that has nothing to do with the classes, and a second column made from it."""

    def make(second):
        frame = pd.read_csv(planted.csv)
        level = np.random.default_rng(0).integers(6, size=len(frame))
        frame.assign(grade=np.array(list("abcdef"))[level], second=second(level)).to_csv(tmp_path / "t", index=False)
        return tmp_path / "t"

    return make


def test_a_category_in_numbers_buys_no_classes(fit, mpi_fit, planted, table):
    path = table(lambda level: 1.5 * level)
    done = fit(path)
    assert done.summary["k"] == planted.classes and "'second' is 'grade' in numbers" in done.stdout
    assert done.labels.equals(fit(path, "--describe", "second").labels)
    assert mpi_fit(3, path, "--mpi", "rows").summary["notes"] == done.summary["notes"]
    assert fit(path, "--real", "second", "--effort", "quick").summary["k"] > planted.classes


def test_a_copy_among_categories_is_named_with_the_remedy(fit, table):
    said = fit(table(lambda level: 5 - level), "--effort", "quick").stdout
    assert "'second' match those of 'grade'" in said and "--describe" in said


def test_a_coarser_column_is_no_recoding(sortal, table):
    assert "'grade'" not in sortal("inspect", table(lambda level: 1.5 * np.minimum(level, 4))).stdout
