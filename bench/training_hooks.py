"""What `watch`, `log` and `range` cost a recorded program."""

import os
import subprocess
from pathlib import Path

from table import Row

MODELS = {"small": "six dense layers", "transformer": "a 6-layer transformer"}


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    def recorded(*command: str | Path) -> list[float]:
        words: list[str | Path] = [warpglass, "run", "-o", scratch / "hooks.warp", "--", *command]
        return [float(word) for word in subprocess.check_output(words, stderr=subprocess.DEVNULL).split()]

    python = os.environ.get("WARPGLASS_PYTHON", "python3")
    if subprocess.run([python, "-c", "import torch"], stderr=subprocess.DEVNULL, check=False).returncode != 0:
        return [Row("watch, log and range", f"skipped: {python} has no PyTorch")]
    rows = []
    for model, title in MODELS.items():
        plain, watched, by_hand = recorded(python, Path(__file__).with_name("programs") / "training_cost.py", model)
        rows.append(
            Row(
                f"watch, log and a range: {title}, steps of {plain * 1e3:.1f} ms",
                f"{watched / plain - 1:+.1%}",
                f"hooks that read every layer at every step {by_hand / plain - 1:+.0%}",
                "2 %",
                watched / plain < 1.02,
            )
        )
    return rows
