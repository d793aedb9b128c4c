"""Runs each check_NAME.py beside this file, and prints its table. Arguments choose checks by name."""

import ctypes
import importlib
import os
import sys
import tempfile
import time
from pathlib import Path

from bundle import Bundle
from table import Row, show

ALLOWED_SECONDS = 460
# So that one which hangs leaves time for the others. The last takes what is left.
SECONDS_FOR_ONE = 100
FIRST = ("examples", "sensors", "pytorch")
LAST = "overhead"
# It takes minutes of its own.
ONLY_BY_NAME = "libraries"


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def main(wanted: list[str]) -> int:
    here = Path(__file__).parent
    present = {path.stem.removeprefix("check_") for path in here.glob("check_*.py")}
    names = [*FIRST, *sorted(present - {*FIRST, LAST}), LAST]
    if set(wanted) - set(names):
        print(f"Usage: gpu-check [NAME...], with names from: {', '.join(names)}", file=sys.stderr)
        return 2
    if not has_gpu():
        print("error: no NVIDIA GPU answers here\n  fix: see whether nvidia-smi lists one", file=sys.stderr)
        return 2

    deadline = time.monotonic() + ALLOWED_SECONDS
    # OUT keeps the recordings.
    scratch = Path(os.environ.get("OUT") or tempfile.mkdtemp(prefix="gpu-check-"))
    rows: list[Row] = []
    for name in wanted or [name for name in names if name != ONLY_BY_NAME]:
        first = len(rows)
        own_deadline = deadline if name == LAST or wanted else min(deadline, time.monotonic() + SECONDS_FOR_ONE)
        bundle = Bundle(here.parents[1], scratch, own_deadline)
        try:
            for row in importlib.import_module(f"check_{name}").check(bundle):
                rows.append(row)
        except Exception as error:
            rows.append(Row("stopped", f"{type(error).__name__}: {error}", met=False))
        show(name, rows[first:])
    failed = sum(row.met is False for row in rows)
    print(f"Recordings are in {scratch}\n{sum(row.met is True for row in rows)} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
