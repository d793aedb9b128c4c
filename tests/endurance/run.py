"""Trials that take too long for the test suite. They run side by side, on a copy of the built programs."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TRIALS = {
    "kills": "killed_recorder",
    "serve": "serve_soak",
    "signal": "signal_soak",
    "growth": "growth",
    "limits": "past_limits",
}
PROGRAMS = ["bin/warpglass", "lib/warpglass", "testing/stand_ins", "testing/cuda_program"]


def copy_programs(build, copy):
    """So that a build in the meantime changes nothing."""
    for name in PROGRAMS:
        (copy / name).parent.mkdir(exist_ok=True)
        (shutil.copytree if (build / name).is_dir() else shutil.copy)(build / name, copy / name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("names", nargs="*", metavar="name", help=f"of {', '.join(TRIALS)}; all unless given")
    parser.add_argument("--minutes", type=float, default=30, help="of each soak (30)")
    parser.add_argument("--kills", type=int, default=200, help="of the recorder (200)")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names) - set(TRIALS):
        parser.error(f"there is no trial named {min(unknown)}; there are {', '.join(TRIALS)}")
    if missing := [name for name in PROGRAMS if not (options.build / name).exists()]:
        parser.error(f"{options.build / missing[0]} is not built")

    with tempfile.TemporaryDirectory() as copy:
        copy_programs(options.build, Path(copy))
        os.environ.update(
            WARPGLASS_BUILD=copy,
            PYTHONPATH=str(HERE.parent / "e2e"),
            ENDURANCE_MINUTES=str(options.minutes),
            ENDURANCE_KILLS=str(options.kills),
        )
        sys.path.append(os.environ["PYTHONPATH"])
        from harness import PYTHON

        python = PYTHON if PYTHON.exists() else sys.executable
        trials = {
            name: subprocess.Popen([python, "-B", "-m", "unittest", "-q", TRIALS[name]], cwd=HERE)
            for name in options.names or TRIALS
        }
        failed = [name for name, trial in trials.items() if trial.wait() != 0]
    print(f"FAILED: {', '.join(failed)}" if failed else f"Passed: {', '.join(trials)}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.exit(main())
