"""Fixtures for the end-to-end tests, which run build/sortal, or the program that $SORTAL names."""

import json
import os
import subprocess
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bench.plant import FAMILIES, write_planted

ROOT = Path(__file__).resolve().parents[2]
REAL_TABLES = Path(os.environ.get("SORTAL_DATA", ROOT.parent / "shared" / "data"))
# Open MPI on this machine alone, for any user and any number of cores.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


@dataclass(frozen=True)
class Fit:
    """What one run of `sortal fit` printed and wrote."""

    folder: Path
    stdout: str
    stderr: str

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def labels(self):
        return pd.read_csv(self.folder / "labels.csv")


@dataclass(frozen=True)
class Planted:
    """A generated table and the classes that it was drawn from."""

    csv: Path
    labels_file: Path
    classes: int
    best_ari: float

    @property
    def labels(self):
        return np.loadtxt(self.labels_file, dtype=int)


@pytest.fixture(scope="session")
def program():
    """The path of the program."""
    path = Path(os.environ.get("SORTAL", ROOT / "build" / "sortal")).resolve()
    assert path.is_file(), f"{path} is missing: run scripts/test, or set SORTAL"
    return path


@pytest.fixture(scope="session")
def sortal(program):
    """sortal(*args, status=0, env={}, **options of subprocess.run) runs the program and checks its exit status.

    With status=None any status passes. `env` adds to the environment.
    """

    def run(*args, status=0, env=None, **options):
        options = {"text": not isinstance(options.get("input"), bytes), "timeout": 120} | options
        done = subprocess.run([program, *map(str, args)], capture_output=True, env=os.environ | (env or {}), **options)
        assert status in (None, done.returncode), f"exit status {done.returncode}, not {status}:\n{done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def fit(sortal, tmp_path_factory):
    """fit(*args) runs `sortal fit` into a new folder and returns a Fit."""

    def run(*args, **options):
        folder = tmp_path_factory.mktemp("fit") / "out"
        done = sortal("fit", *args, "-o", folder, **options)
        return Fit(folder, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def mpirun(program):
    """mpirun(processes, *args) starts `sortal fit` under Open MPI, on this machine alone, and returns the Popen."""

    def start(processes, *args):
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "--timeout", "120"]
        command = map(str, [*launcher, "-n", processes, program, "fit", *args])
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(list(command), env=os.environ | MPI_SETTINGS, text=True, **pipes)

    return start


@pytest.fixture(scope="session")
def mpi_fit(mpirun, tmp_path_factory):
    """mpi_fit(processes, *args, status=0) is fit(*args) under Open MPI."""

    def run(processes, *args, status=0):
        folder = tmp_path_factory.mktemp("mpi") / "out"
        job = mpirun(processes, *args, "-o", folder)
        done = Fit(folder, *job.communicate())
        assert job.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def plant(tmp_path_factory):
    """plant("survey", seed=0, rows=5000) returns a Planted; keywords replace fields of the bench.plant.Family."""

    @cache
    def make(name, seed=0, **changes):
        family = replace(FAMILIES[name], **changes)
        prefix = tmp_path_factory.mktemp("planted") / name
        best_ari = write_planted(family, prefix, seed)
        return Planted(prefix.with_suffix(".csv"), prefix.with_suffix(".labels"), family.classes, best_ari)

    return make


@pytest.fixture(scope="session")
def planted(plant):
    """2,000 rows of 20 categorical columns, with a few missing cells, in 4 distinct classes."""
    return plant("survey", rows=2000, classes=4, categorical=20, concentration=0.5)


@pytest.fixture(scope="session")
def real_data():
    """real_data("zoo.csv") is the path of a public table in $SORTAL_DATA. The test is skipped if it is absent."""

    def find(name):
        path = REAL_TABLES / name
        if not path.exists():
            pytest.skip(f"{name} is not in the folder of real tables (SORTAL_DATA)")
        return path

    return find
