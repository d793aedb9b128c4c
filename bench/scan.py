"""How right `signal scan` is on real captures and on generated signals, and what a 10 GB capture costs."""

import json
import os
import subprocess
import sys
from pathlib import Path

from table import Row

HERE = Path(__file__).parent


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    python = os.environ.get("WARPGLASS_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import numpy"], check=False, capture_output=True).returncode != 0:
        return [Row("scan", f"skipped: {python} lacks NumPy")]
    command: list[str | Path] = [
        python,
        "-B",
        HERE / "radio/measure_scan.py",
        warpglass,
        scratch,
        *filter(None, [data]),
    ]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": str(HERE)})
    return [Row(**fields) for fields in json.loads(done.stdout)]
