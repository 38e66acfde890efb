"""Run clang-tidy once on each unity file of a build, and on each C++ source that none of them includes.

Nearly all of clang-tidy's time goes into library headers, so a unity file costs little more than one of its parts.
"""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

OPTIONS = (
    "--quiet",
    "--checks=-bugprone-suspicious-include",  # A unity file includes .cpp files.
    "--extra-arg=-Wno-unknown-warning-option",
    "--extra-arg=-Wno-ignored-optimization-argument",
    "--extra-arg=-Wno-unused-command-line-argument",
    "--extra-arg=-DHWY_COMPILE_ONLY_STATIC",  # A kernel's source is the same for every SIMD target.
    "--extra-arg=-fdelayed-template-parsing",  # Passes over the many library templates that nothing uses.
)


def translation_units(build: Path, files: list[Path]) -> list[Path]:
    """Return the files to check, the longest first so that no core waits for it at the end."""
    sources = {file.resolve() for file in files if file.suffix == ".cpp"}
    compiled = {Path(command["file"]) for command in json.loads((build / "compile_commands.json").read_text())}
    members = {
        unity: {Path(name).resolve() for name in re.findall(r'#include "(.+)"', unity.read_text())}
        for unity in compiled
        if unity.parent.name == "Unity"
    }
    members = {unity: own for unity, own in members.items() if own & sources}  # Not those of nanobind itself.
    members |= {source: {source} for source in sources.difference(*members.values())}
    return sorted(members, key=lambda unit: -sum(member.stat().st_size for member in members[unit]))


def passes(build: Path, unit: Path) -> bool:
    done = subprocess.run(["clang-tidy", "-p", build, *OPTIONS, unit], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout, done.stderr, flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(partial(passes, args.build), translation_units(args.build, args.files)))
    print(f"clang-tidy: {sum(results)} of {len(results)} translation units are clean")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
