"""The `propense` command of a wheel. It stands outside the package, to start without NumPy."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "propense" / "_prefix" / "bin" / "propense"
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, ["propense", *sys.argv[1:]])
