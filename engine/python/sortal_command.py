"""The command that pip installs. It is outside the package, since importing that takes a second."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "sortal", "sortal")
    os.execv(program, [program, *sys.argv[1:]])
