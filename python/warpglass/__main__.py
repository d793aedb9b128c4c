"""The `warpglass` command of a wheel, and `python -m warpglass`."""

import os
import signal
import sys
from pathlib import Path

from ._library import library_path


def main() -> None:
    # A profiled program inherits both, so undo what Python did at its start: it ignores these signals, and may have
    # set LC_CTYPE.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    variables = (entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
    environment = {name: value for name, _, value in variables if name}
    os.execve(library_path().parents[2] / "bin/warpglass", ["warpglass", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
