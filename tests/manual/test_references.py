"""What the manual names exists: links, source paths, commands and options."""

import re

import pytest

from conftest import ROOT, program, sortal  # noqa: F401

from .pages import PAGES, prose

SOURCE_PATH = re.compile(r"(?:kernels|search|engine|bench|tests|scripts|docs|examples|\.ci)/[\w./*-]*")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
OPTIONS_OF_OTHER_PROGRAMS = {"--bind-to", "--map-by", "--mca", "--install", "--build"}


def code_spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def options(sortal):  # noqa: F811
    """Those of each command, from its help."""
    commands = re.findall(r"^  (\w+)  ", sortal("--help").stdout, re.MULTILINE)
    return {command: set(OPTION.findall(sortal(command, "--help").stdout)) for command in commands}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_source_paths_exist(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists() and (not anchor or anchor in anchors(target)), link
    for span in code_spans(page):
        path = SOURCE_PATH.match(span)
        assert path is None or any(ROOT.glob(path[0].replace("NAME", "*").rstrip("/"))), span


@pytest.mark.parametrize("page", PAGES)
def test_options_exist(page, options):
    of_scripts = {
        option
        for script in (*ROOT.glob("bench/*.py"), *ROOT.glob("examples/*/*.py"))
        for option in re.findall(r'add\w*\(\s*(?:"-\w", )?"(--[a-z-]+)', script.read_text())
    }
    anywhere = {"--version"}.union(*options.values(), of_scripts, OPTIONS_OF_OTHER_PROGRAMS)
    for span in code_spans(page):
        command = span.removeprefix("sortal ").split()[0]
        assert set(OPTION.findall(span)) <= options.get(command, anywhere), span


def test_every_command_is_in_the_manual_and_every_page_in_the_readme(options):
    words = {word for page in PAGES for span in code_spans(page) for word in span.split()[:2]}
    assert len(options) > 10 and set(options) - words == set()
    readme = prose("README.md")
    assert [page for page in PAGES if page.startswith("docs/") and f"({page})" not in readme] == []
