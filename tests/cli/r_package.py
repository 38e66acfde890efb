"""The R package, built and checked once for all the tests that use it."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "engine" / "r"


@cache
def checked(build):
    """The temporary folder in which `R CMD check` has installed the package, and what it printed."""
    if not shutil.which("R") or not (build / "libsortal.so").exists():
        pytest.skip("this needs R, and the library beside the program")
    folder = tempfile.TemporaryDirectory()
    (makevars := Path(folder.name, "Makevars")).write_text("CXX20FLAGS = -O0 -Wall -Wextra\n")
    env = os.environ | {"SORTAL_HOME": str(build), "R_MAKEVARS_USER": str(makevars), "MAKEFLAGS": "-j2"}
    env["_R_CHECK_PKG_SIZES_"] = "false"  # The engine alone is about the 5 MB at which it makes a note.
    # An empty repository, as the check would otherwise ask CRAN which packages depend on this one.
    Path(folder.name, "src", "contrib").mkdir(parents=True)
    Path(folder.name, "src", "contrib", "PACKAGES").touch()
    Path(folder.name, ".Rprofile").write_text(f'options(repos = c(CRAN = "file://{folder.name}"))\n')
    command = f"R CMD build '{SOURCE}' && R CMD check --no-manual sortal_*.tar.gz"
    done = subprocess.run(command, shell=True, cwd=folder.name, env=env, capture_output=True, text=True)
    return folder, done.stdout + done.stderr


def start_r(build, code):
    env = os.environ | {"R_LIBS": str(Path(checked(build)[0].name, "sortal.Rcheck"))}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(["Rscript", "--vanilla", "-e", code], env=env, text=True, **pipes)


def run_r(build, code):
    """What the code printed."""
    with tempfile.NamedTemporaryFile("w", suffix=".R") as script:
        print(code, file=script, flush=True)
        job = start_r(build, f"source('{script.name}', print.eval = TRUE)")
        printed, said = job.communicate(timeout=300)
    assert job.returncode == 0, said
    return printed
