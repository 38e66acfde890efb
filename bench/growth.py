"""Time every command and every call of Python and R on tables of odd shapes, small and ten times as large.

Exits with 1 if a call has no case, gives a wrong answer, or is out of line in time or memory. See docs/benchmarking.md.
"""

import argparse
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.growth_commands import COMMANDS, CommandTimer, commands_without_case
from bench.growth_files import FILE_CALLS, time_file
from bench.growth_python import TABLE_CALLS, THEORY_CALLS, TableState, TheoryState, calls_without_case, time_call
from bench.growth_r import R_CALLS, r_calls_without_case, time_r_call
from bench.growth_report import Growth, Measurement
from bench.growth_tables import AXES, FACTOR, SHAPES, SMALL, WrongAnswer, inputs_of
from bench.process import RunFailed, Usage, confine_to
from bench.programs import describe_machine
from bench.tables import DEFAULT_CACHE

THEORY = "theory"
STAGES = {SMALL: 20, "stages": 20 * FACTOR}
CALLS = [*(f"sortal {name}" for name in COMMANDS), *FILE_CALLS, *TABLE_CALLS, *R_CALLS, *THEORY_CALLS]

Timer = Callable[[], tuple[Usage, Callable[[], None]]]


def measured(call: str, shape: str, size: str, timer: Timer) -> Measurement:
    usage = None
    try:
        usage, check = timer()
        if usage.capped:
            return Measurement(call, shape, size, usage, "stopped at the cap")
        check()
    except (RunFailed, WrongAnswer) as fault:
        return Measurement(call, shape, size, usage, str(fault))
    return Measurement(call, shape, size, usage)


def measure_table(shape: str, size: str, args: argparse.Namespace) -> Iterator[Measurement]:
    inputs = inputs_of(shape, size, args.cache)
    with tempfile.TemporaryDirectory() as scratch:
        commands = CommandTimer(inputs, Path(scratch), args.threads, args.cap)
        fit = measured("sortal fit", shape, size, partial(commands.time, "fit"))
        yield fit
        if fit.usage is None or fit.usage.capped:
            return
        for name in COMMANDS:
            if name != "fit" and f"sortal {name}" in args.calls:
                yield measured(f"sortal {name}", shape, size, partial(commands.time, name))
        for call in filter(args.calls.__contains__, FILE_CALLS):
            yield measured(call, shape, size, partial(time_file, call, commands))
        for call in filter(args.calls.__contains__, R_CALLS):
            timer = partial(time_r_call, call, inputs, Path(scratch), args.threads, args.cap)
            yield measured(call, shape, size, timer)
        if calls := [call for call in TABLE_CALLS if call in args.calls]:
            state = TableState(inputs, Path(scratch), args.threads)
            for call in calls:
                yield measured(call, shape, size, partial(time_call, TABLE_CALLS[call], state, args.cap))


def measure_theory(size: str, args: argparse.Namespace) -> Iterator[Measurement]:
    if calls := [call for call in THEORY_CALLS if call in args.calls]:
        state = TheoryState(STAGES[size], args.threads)
        for call in calls:
            yield measured(call, THEORY, size, partial(time_call, THEORY_CALLS[call], state, args.cap))


def measure_shape(shape: str, args: argparse.Namespace) -> Iterator[Measurement]:
    if shape == THEORY:
        for size in STAGES:
            yield from measure_theory(size, args)
        return
    for size in (SMALL, *(SHAPES[shape].axes if args.axes is None else args.axes)):
        yield from measure_table(shape, size, args)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    shapes = [*SHAPES, THEORY]
    parser.add_argument("--shapes", nargs="+", choices=shapes, default=shapes)
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=CALLS, metavar="CALL", help=", ".join(CALLS))
    parser.add_argument("--axes", nargs="*", choices=AXES, help="grow along these (default: each shape's own)")
    parser.add_argument("--cap", type=float, default=20, help="seconds for one case (default: %(default)s)")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cpu", action="store_true", help="go by processor seconds, as on a busy machine")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="the folder for planted tables")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    if untimed := commands_without_case() | calls_without_case() | r_calls_without_case():
        sys.exit(f"These have no case in the benchmark: {', '.join(sorted(untimed))}")
    confine_to(args.threads)
    warnings.filterwarnings("ignore", module="bench.growth_python")  # The package's notes on the inputs.
    print(describe_machine(args.threads))
    growth = Growth(args.cpu)
    for shape in args.shapes:
        for measurement in measure_shape(shape, args):
            growth.add(measurement)
            print(growth.line(measurement), flush=True)
    print(f"\n{growth.table(AXES)}\n")
    flagged = [growth.line(measurement) for measurement in growth.found.values() if growth.flags(measurement)]
    print(f"{len(flagged)} of {len(growth.found)} cases are out of line.", *flagged, sep="\n")
    sys.exit(1 if flagged else 0)


if __name__ == "__main__":
    main()
