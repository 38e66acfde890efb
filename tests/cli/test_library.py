"""The example project, built against an installed copy of the library."""

import re
import shutil
import subprocess
import sys

import pandas
import pytest

from conftest import ROOT

PENGUINS = ROOT / "examples" / "penguins" / "penguins.csv"


def run(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_example_builds_against_an_installed_copy_and_agrees_with_the_program(program, fit, tmp_path):
    run("cmake", "--install", program.parent, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    source = shutil.copytree(ROOT / "examples" / "library", tmp_path / "source")
    run("cmake", "-S", source, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert str(ROOT) not in (tmp_path / "build" / "build.ninja").read_text().replace(str(tmp_path), "")
    run("cmake", "--build", tmp_path / "build")

    printed = run(tmp_path / "build" / "classify", PENGUINS, tmp_path / "model.json")
    result = fit(PENGUINS, "--describe", "species", "--ignore", "year")
    assert printed.startswith(f"344 rows, {result.summary['k']} classes, {result.summary['mixture_bits']:.1f} bits")
    assert (tmp_path / "model.json").read_text() == (result.folder / "model.json").read_text()
    assert re.search(r"bird 1: .* Gentoo 0\.9.*\nbird 2: .* Adelie 0\.9", printed)


def test_what_pip_installs_has_the_command_and_its_modules(program, tmp_path):
    if not (program.parent / "python").is_dir():
        pytest.skip("this build has no Python package")
    run("cmake", "--install", program.parent, "--component", "python", "--prefix", tmp_path)
    pandas.read_csv(PENGUINS).to_stata(tmp_path / "t.dta")
    [entry] = re.findall(r'^sortal = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    code = f"import sys, pkgutil; sys.path.insert(0, '{tmp_path}'); pkgutil.resolve_name('{entry}')()"
    assert run(sys.executable, "-c", code, "inspect", tmp_path / "t.dta").startswith("344 rows")
