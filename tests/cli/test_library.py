"""The example project, built against an installed copy of the library."""

import re
import shutil
import subprocess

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
