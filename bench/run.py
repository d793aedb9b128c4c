"""Runs each module here that has a `run` function. `./dev bench` calls it from the repository's root."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from table import show


def main(wanted: list[str]) -> int:
    modules = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        try:
            modules[path.stem] = importlib.import_module(path.stem)
        except ModuleNotFoundError as error:
            print(f"Leaving out {path.name}: this Python has no {error.name}", file=sys.stderr)
    benchmarks = {name: module.run for name, module in modules.items() if hasattr(module, "run")}
    if unknown := set(wanted) - set(benchmarks):
        print(f"error: no benchmark {', '.join(unknown)}\n  fix: choose from {', '.join(benchmarks)}", file=sys.stderr)
        return 2
    data = Path(os.environ.get("WARPGLASS_TEST_DATA", "../shared")).resolve()
    for name in wanted or benchmarks:
        # Not /tmp, which may be memory.
        with tempfile.TemporaryDirectory(dir="build") as scratch:
            warpglass = Path("build/bin/warpglass").resolve()
            show(name, benchmarks[name](warpglass, data if data.is_dir() else None, Path(scratch).resolve()))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
