"""Check that includes follow the order of the manual's map, and that every OpenMP region states its thread count.

Run from the project's root, with the C++ files as arguments.
"""

import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

MAP = "docs/architecture.md"
OPENMP_HOME = "kernels/base/parallel.cpp"
INCLUDE = re.compile(r'^ *# *include\s+"([^"]+)"', re.MULTILINE)
OPENMP_REGION = re.compile(r'(?:#\s*pragma\s+|_Pragma\(")omp\s+parallel\b(?:.*\\\n)*.*')

Sources = Mapping[str, str]  # The text of each file, by its path from the root.


def place(path: str, text: str, match: re.Match[str]) -> str:
    line = text.count("\n", 0, match.start()) + 1
    return f"{path}:{line}"


def openmp_faults(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        for region in OPENMP_REGION.finditer(text):
            if "num_threads(" not in region[0]:
                yield f"{place(path, text, region)}: an OpenMP region must state num_threads"
            if path != OPENMP_HOME:
                yield f"{place(path, text, region)}: OpenMP regions belong in {OPENMP_HOME}; call parallel_for"


def folder_ranks(page: str) -> dict[str, int]:
    """The line of the map's first table on which each folder stands."""
    cells = re.findall(r"^\| (`\S+/`.*?) \|", page, re.MULTILINE)
    return {folder: rank for rank, cell in enumerate(cells) for folder in re.findall(r"`(\S+)/`", cell)}


def folder_of(path: str, ranks: Mapping[str, int]) -> str | None:
    """The nearest folder in the map that holds the file."""
    return next((str(folder) for folder in PurePosixPath(path).parents if str(folder) in ranks), None)


def dependency_faults(sources: Sources, ranks: Mapping[str, int]) -> Iterator[str]:
    for path, text in sources.items():
        user = folder_of(path, ranks)
        if user is None:
            yield f"{path}: add its folder to the map in {MAP}"
            continue
        for include in INCLUDE.finditer(text):
            header = include[1]
            used = folder_of(header, ranks)
            if ".." in PurePosixPath(header).parts:
                yield f"{place(path, text, include)}: write the path of {header} from the project's root"
            elif used is not None and used != user and ranks[used] >= ranks[user]:
                yield f"{place(path, text, include)}: {user} may not depend on {used}, which is not above it in {MAP}"


def main() -> None:
    sources = {path: Path(path).read_text(encoding="utf-8") for path in sys.argv[1:]}
    ranks = folder_ranks(Path(MAP).read_text(encoding="utf-8"))
    sys.exit("\n".join([*openmp_faults(sources), *dependency_faults(sources, ranks)]) or 0)


if __name__ == "__main__":
    main()
