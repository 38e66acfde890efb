"""The pages of the manual, and their fenced blocks."""

import re
from dataclasses import dataclass

from conftest import ROOT

PAGES = [
    str(path.relative_to(ROOT))
    for pattern in ("*.md", "docs/*.md", "examples/*/README.md")
    for path in sorted(ROOT.glob(pattern))
]
FENCE = re.compile(r"^```(.*)\n((?:.*\n)*?)```\n", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str

    @property
    def exempt(self):
        return re.match(r"# Not tested: \w", self.text) is not None


def blocks(page):
    text = (ROOT / page).read_text()
    lines = (text.count("\n", 0, fence.start()) + 1 for fence in FENCE.finditer(text))
    return [Block(f"{page}:{line}", *parts) for line, parts in zip(lines, FENCE.findall(text), strict=True)]


def prose(page):
    """The page without its fenced blocks."""
    return FENCE.sub("", (ROOT / page).read_text())
