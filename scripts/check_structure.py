"""Check that dependencies run one way, and that every OpenMP region states its thread count.

Run from the project's root, with the C++ files as arguments.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

LAYERS = ("kernels", "search", "engine")
OPENMP_HOME = "kernels/parallel.cpp"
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


def layer(path: str) -> int:
    """Tests, benchmarks and examples stand above all layers."""
    top = PurePosixPath(path).parts[0]
    return LAYERS.index(top) if top in LAYERS else len(LAYERS)


def dependency_faults(sources: Sources) -> Iterator[str]:
    uses: dict[str, set[str]] = defaultdict(set)
    for path, text in sources.items():
        for include in INCLUDE.finditer(text):
            header = include[1]
            user, used = (str(PurePosixPath(*PurePosixPath(name).parent.parts[:2])) for name in (path, header))
            if ".." in PurePosixPath(header).parts:
                yield f"{place(path, text, include)}: write the path of {header} from the project's root"
            elif header in sources and layer(header) > layer(path):
                yield f"{place(path, text, include)}: {user} may not depend on {used}"
            elif header in sources and user != used and user.startswith("engine/"):
                uses[user].add(used)
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as cycle:
        yield "these folders depend on each other: " + " -> ".join(reversed(cycle.args[1]))


def main() -> None:
    sources = {path: Path(path).read_text(encoding="utf-8") for path in sys.argv[1:]}
    sys.exit("\n".join([*openmp_faults(sources), *dependency_faults(sources)]) or 0)


if __name__ == "__main__":
    main()
