"""Time `sortal decide` beside pyAgrum, and check the targets.

On each diagram, loading and solving must be 10 times faster than pyAgrum's, in less memory. Both programs time
themselves, which leaves out starting Python; the whole processes are timed too. Looking 200 stages ahead for the robot
may take a second in all.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PEER = [sys.executable, str(ROOT / "bench" / "decide_families.py")]
CASES = ["pig:8", "pig:9", "pig:10", "pig:11", "tests:6", "tests:7", "chain:100", "chain:200", "chain:400"]
SPEEDUP = 10
LOOK_AHEAD_SECONDS = 1.0


@dataclass(frozen=True)
class Run:
    value: float
    seconds: float  # Of loading and solving.
    whole: float  # Of the process.
    megabytes: float


def measure(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    whole = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    answer = json.loads(output)
    return Run(answer["expected_utility"], sum(answer["seconds"].values()), whole, usage.ru_maxrss / 1024)


def median_of_three(command: list[str]) -> Run:
    return sorted((measure(command) for _ in range(3)), key=lambda run: run.seconds)[1]


def compare(program: str, case: str, folder: Path) -> bool:
    path = folder / f"{case.replace(':', '')}.bifxml"
    if not path.exists():
        subprocess.run([*PEER, "write", str(path), *case.split(":")], check=True)
    peer = measure([*PEER, "solve", str(path)])
    ours = median_of_three([program, "decide", str(path), "--json", "--threads", "1"])
    agrees = math.isclose(ours.value, peer.value, abs_tol=1e-6)
    met = agrees and ours.seconds * SPEEDUP <= peer.seconds and ours.megabytes < peer.megabytes
    print(
        f"| {case} | {peer.seconds:.3f} | {ours.seconds:.4f} | {peer.seconds / ours.seconds:.0f}x "
        f"| {peer.whole:.3f} | {ours.whole:.3f} | {peer.whole / ours.whole:.0f}x "
        f"| {peer.megabytes:.0f} | {ours.megabytes:.0f} | {'met' if met else 'MISSED' if agrees else 'WRONG VALUE'} |",
        flush=True,
    )
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="FAMILY:SIZE")
    parser.add_argument("--program", default=str(ROOT / "build" / "sortal"))
    parser.add_argument("--folder", type=Path, help="keep the diagrams here, and reuse those that are there")
    args = parser.parse_args()
    print(
        "| Diagram | pyAgrum, s | Sortal, s | Ratio | pyAgrum whole, s | Sortal whole, s | Ratio "
        "| pyAgrum, MB | Sortal, MB | Target |"
    )
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        met = [compare(args.program, case, folder) for case in args.cases]
    robot = ROOT / "examples" / "decide" / "robot"
    ahead = median_of_three(
        [args.program, "decide", f"{robot}.theory", "--example", f"{robot}.example", "--look-ahead", "--json"]
    )
    print(f"\nThe robot, 200 stages ahead: {ahead.seconds:.3f} s to plan, {ahead.whole:.3f} s with its thresholds")
    sys.exit(0 if all(met) and ahead.whole <= LOOK_AHEAD_SECONDS else "A target was missed.")


if __name__ == "__main__":
    main()
