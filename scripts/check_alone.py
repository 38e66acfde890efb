"""Check that each C++ source and header compiles alone, which a unity build does not show.

Parsing library headers takes most of the time, so files share precompiled ones. A file is given only headers that it
includes anyway, and a missing include is therefore still found. Run from the project's root.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

COMPILER = ("clang++", "-std=c++20", "-fopenmp", "-w", "-fdelayed-template-parsing", "-DHWY_COMPILE_ONLY_STATIC")
INCLUDE = re.compile(r'^#include ([<"])(.+?)[>"]', re.MULTILINE)
CONDITIONAL = re.compile(r"^#if.*?^#endif", re.MULTILINE | re.DOTALL)
# Files that agree in these headers share a precompiled one, if there are enough of them to repay it.
COSTLY = re.compile(r"algorithm|cmath|filesystem|functional|memory|string|vector|(fmt|nlohmann|catch2)/.*")
FEWEST_TO_SHARE = 5

Headers = frozenset[str]


def includes(file: Path) -> list[tuple[str, str]]:
    return INCLUDE.findall(CONDITIONAL.sub("", file.read_text(encoding="utf-8")))


@cache
def library_headers(file: Path) -> Headers:
    """Those that the file is sure to include, itself or through the project's headers."""
    found: set[str] = set()
    for bracket, name in includes(file):
        if bracket == '"' and Path(name).is_file():
            found |= library_headers(Path(name))
        elif bracket == "<" and not name.startswith("hwy/"):  # Highway's depend on macros that the file defines.
            found.add(name)
    return frozenset(found)


def shared_headers(files: Iterable[Path]) -> set[Headers]:
    groups: dict[Headers, list[Headers]] = defaultdict(list)
    for headers in map(library_headers, files):
        groups[frozenset(filter(COSTLY.fullmatch, headers))].append(headers)
    return {frozenset.intersection(*group) for key, group in groups.items() if key and len(group) >= FEWEST_TO_SHARE}


def flags_of(build: Path) -> list[str]:
    """The folders and macros of the project's commands together, so that one precompiled header suits any file."""
    flags: dict[str, None] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if "nanobind-static" in entry["command"]:  # Its macros are for the library's own sources.
            continue
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags |= dict.fromkeys(word for word in words if word.startswith(("-I", "-isystem", "-D")))
    return list(flags)


def compiles(*words: object) -> bool:
    done = subprocess.run([*COMPILER, *map(str, words)], capture_output=True, text=True)
    print(done.stderr, end="", flush=True)
    return done.returncode == 0


def check(files: list[Path], flags: list[str], folder: Path, jobs: int) -> list[Path]:
    """Return the files that do not compile."""
    precompiled = {headers: folder / f"{number}.pch" for number, headers in enumerate(shared_headers(files))}

    def precompile(headers: Headers) -> bool:
        source = precompiled[headers].with_suffix(".h")
        source.write_text("".join(f"#include <{name}>\n" for name in sorted(headers)))
        return compiles(*flags, "-fpch-instantiate-templates", "-xc++-header", source, "-o", precompiled[headers])

    def passes(file: Path) -> bool:
        usable = [path for headers, path in precompiled.items() if headers <= library_headers(file)]
        largest = ["-include-pch", max(usable, key=lambda path: path.stat().st_size)] if usable else []
        return compiles(*flags, *largest, "-fsyntax-only", "-xc++", file)

    with ThreadPoolExecutor(jobs) as pool:
        if not all(pool.map(precompile, precompiled)):
            sys.exit("The libraries' headers could not be precompiled")
        return [file for file, passed in zip(files, pool.map(passes, files), strict=True) if not passed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        failed = check(args.files, flags_of(args.build), Path(folder), args.jobs)
    sys.exit(f"These do not compile alone: {' '.join(map(str, failed))}" if failed else 0)


if __name__ == "__main__":
    main()
