"""How fast the dashboard starts and draws in Chromium, fed 8 devices x 22 series x 1 kHz.

The server, the browser and its rasteriser share this machine, and headless Chromium draws without a GPU.
"""

import json
import shutil
import subprocess
from pathlib import Path

from table import Row

WEB = Path(__file__).resolve().parents[1] / "web"
# A count over five seconds can be a few frames short of the display's 60.
LEAST_FRAMES_PER_SECOND = 59


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    if not shutil.which("chromium"):
        return [Row("the page", "skipped: there is no chromium in PATH")]
    subprocess.run(["node", WEB / "tools/install.mjs", "all", WEB], check=True, stdout=subprocess.DEVNULL)
    with subprocess.Popen(
        [warpglass.parents[1] / "bench/dashboard_source"], stdout=subprocess.PIPE, text=True
    ) as source:
        try:
            assert source.stdout
            address = source.stdout.readline().strip()
            figures = json.loads(subprocess.check_output(["node", WEB / "tools/measure.mjs", address]))
        finally:
            source.terminate()

    paint, chart, blank = figures["first_paint_ms"], figures["first_chart_ms"], figures["blank"]["frames_per_second"]
    rows = [Row("first paint, and first chart", f"{paint:.0f} ms, {chart:.0f} ms", "", "under 1 s", chart < 1000)]
    for name in ("Overview", "Timeline", "Compute"):
        view = figures[name]
        rate, script, drawing = view["frames_per_second"], view["script_ms"], view["drawing_p99_ms"]
        rows += [
            Row(
                f"{name}: frames a second",
                f"{rate:.1f}, {view['drawn_per_second']:.1f} with a change ({view['status']})",
                f"an empty canvas {blank:.1f} ({rate / blank:.2f}x)",
                "60, at full pace",
                rate >= LEAST_FRAMES_PER_SECOND and view["status"] == "Live",
            ),
            Row(
                f"{name}: script for a frame",
                f"{script:.1f} ms; drawing p99 {drawing:.1f} ms",
                "",
                "under 8 ms",
                script < 8,
            ),
        ]
    return rows
