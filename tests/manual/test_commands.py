"""The blocks of the manual run, and print what it shows. docs/building.md gives the rules."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from r_package import run_r

from conftest import MPI_SETTINGS, ROOT, program  # noqa: F401

from .pages import PAGES, blocks, prose

RUN = ("sh", "console", "python", "r")
QUOTED = ("cpp", "cmake")
MOST_EXEMPT = 10
ALL_BLOCKS = [block for page in PAGES for block in blocks(page)]


def runnable(page):
    return [block for block in blocks(page) if block.language in RUN and not block.exempt]


def shows(shown, printed):
    """Whether the page's lines are those printed. Columns may be wider or narrower."""
    pattern = ""
    for line in shown.splitlines():
        parts = (re.escape(part) for part in " ".join(line.split()).split("..."))
        pattern += r"(?:.*\n)*?" if line == "..." else ".*".join(parts) + "\n"
    return re.fullmatch(pattern, "".join(" ".join(line.split()) + "\n" for line in printed.splitlines())) is not None


def shell(commands, place):
    strict = ["bash", "-euo", "pipefail", "-c", commands]
    done = subprocess.run(strict, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, f"{place} failed:\n{commands}\n{done.stderr}"
    return done.stdout


def check_console(block):
    steps = re.split(r"^\$ ((?:.*\\\n)*.*)\n", block.text, flags=re.MULTILINE)
    assert steps[0] == "", f"{block.place} must start with a command"
    for command, shown in zip(steps[1::2], steps[2::2], strict=True):
        printed = shell(command, block.place)
        assert shows(shown, printed), f"{block.place}: {command}\nThe page shows:\n{shown}\nIt prints:\n{printed}"


@pytest.fixture
def checkout(program, tmp_path, monkeypatch):  # noqa: F811
    """Enters what a reader has after the first build: the examples, the build folder and the program on the path."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "build").symlink_to(program.parent)
    (tmp_path / "scripts").mkdir()
    # scripts/test is what runs this test, so it cannot run again inside it.
    for name, command in {"run": f'exec {shlex.quote(str(ROOT / "scripts" / "run"))} "$@"', "test": "true"}.items():
        (tmp_path / "scripts" / name).write_text(f"#!/bin/sh\n{command}\n")
        (tmp_path / "scripts" / name).chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    for name, value in MPI_SETTINGS.items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_a_page_runs_in_order(program, page):  # noqa: F811
    names = {}
    for block in runnable(page):
        if block.language == "r":
            run_r(program.parent, block.text)
        elif block.language == "python":
            exec(compile(block.text, block.place, "exec"), names)
        elif block.language == "console":
            check_console(block)
        else:
            shell(block.text, block.place)


def test_shown_output_must_be_what_is_printed():
    assert shows("a  1\n...\nc ...%\n", "a 1\nb\nb\nc 5%\n")
    for printed in ("a 2\nc 5%\n", "a 1\nc 5%\nd\n", "a 1\nc 5\n%\n", ""):
        assert not shows("a  1\n...\nc ...%\n", printed)


def test_quoted_code_is_in_the_examples():
    files = [*ROOT.glob("examples/*/*.cpp"), *ROOT.glob("examples/*/CMakeLists.txt")]
    known = {line.strip() for file in files for line in file.read_text().splitlines()}
    quoted = {line.strip() for block in ALL_BLOCKS if block.language in QUOTED for line in block.text.splitlines()}
    assert quoted and quoted - known == set()


def test_few_blocks_are_exempt_and_none_is_overlooked():
    assert [block.place for block in ALL_BLOCKS if block.language not in (*RUN, *QUOTED, "text", "ini")] == []
    assert [page for page in PAGES if "\n\n    " in prose(page)] == [], "put code in a fence that names its language"
    assert len([block.place for block in ALL_BLOCKS if block.exempt]) <= MOST_EXEMPT
