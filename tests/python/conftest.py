"""Fixtures for the Python package, which is imported from build/python."""

import pandas as pd
import pytest

from conftest import ROOT, fit, plant, planted, program, sortal  # noqa: F401
from sortal import Clusterer

PENGUINS = ROOT / "examples" / "penguins" / "penguins.csv"


@pytest.fixture
def penguins():
    return pd.read_csv(PENGUINS)


@pytest.fixture(scope="session")
def model():
    """The penguins' classes. No test may change it."""
    return Clusterer(describe="species", ignore="year").fit(pd.read_csv(PENGUINS))
