"""From a price to a frame in a loopback client's hands, from a start to the first frame, and the reading of tables."""

import importlib.util
import math
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from table import Row

sys.path.append(str(Path(__file__).parents[1] / "tests/e2e"))
from sockets import ChartViewer  # noqa: E402

UPDATES = 300
STARTS = 15
FRAME_SECONDS = 1 / 60
TABLE_ROWS = 200_000


def rows_of_prices(count: int) -> list[tuple[float, ...]]:
    walk = [round(100 + 5 * math.sin(at / 17) + math.sin(at * at), 2) for at in range(count + 1)]
    return [
        (
            1_700_006_400 + 60 * at,
            start,
            round(max(start, end) + 0.3, 2),
            round(min(start, end) - 0.3, 2),
            end,
            5 + at % 13,
        )
        for at, (start, end) in enumerate(zip(walk, walk[1:], strict=False))
    ]


def write_table(path: Path, count: int) -> Path:
    lines = (
        ",".join([time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(row[0])), *map(str, row[1:])])
        for row in rows_of_prices(count)
    )
    path.write_text("\n".join(["time,open,high,low,close,volume", *lines]))
    return path


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def bare_delivery(size: int) -> float:
    """The floor: so many bytes through a loopback socket, with no drawing and no other thread."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        sender, _ = server.accept()
        with sender:

            def deliver() -> None:
                sender.sendall(bytes(size))
                client.recv(size, socket.MSG_WAITALL)

            times = []
            for _ in range(60):
                time.sleep(FRAME_SECONDS)
                times.append(milliseconds(deliver))
    return statistics.median(times)


def update_to_frame(build: Path) -> Row:
    name = "a price to its frame in a client, at 60 Hz"
    if not importlib.util.find_spec("numpy"):
        return Row(name, "skipped: no NumPy")
    sys.path.insert(0, str(build / "lib/warpglass/python"))
    rows = rows_of_prices(200)
    live = importlib.import_module("warpglass.chart").LiveCandles(rows, title="BTC-USD", indicators="sma:20")
    viewer = ChartViewer(live.url("socket"))
    size, times = len(viewer.picture()), []
    for update in range(UPDATES):
        time.sleep(FRAME_SECONDS)
        start = time.perf_counter()
        live.update_price(rows[-1][4] + 0.01 * (1 + update % 50))
        viewer.picture()
        times.append(1000 * (time.perf_counter() - start))
    viewer.close()
    median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    peer = f"{size / 1000:.0f} KB through a bare socket: {bare_delivery(size):.2f} ms"
    return Row(name, f"{median:.2f} ms, p99 {slow:.2f}", peer, "under 1 ms", median < 1)


def first_frame(warpglass: Path, table: Path) -> Row:
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        with subprocess.Popen([warpglass, "chart", table, "--serve"], stdout=subprocess.PIPE, text=True) as served:
            try:
                assert served.stdout
                viewer = ChartViewer(served.stdout.readline().strip().replace("/?", "/socket?"))
                viewer.picture()
                times.append(1000 * (time.perf_counter() - start))
                viewer.close()
            finally:
                served.terminate()
    median = statistics.median(times)
    return Row("`chart --serve` to the first frame in a client", f"{median:.0f} ms", "", "under 100 ms", median < 100)


def reading(warpglass: Path, table: Path) -> Row:
    command = [str(warpglass), "chart", str(table), "-o", "-"]
    ours = min(milliseconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)) for _ in range(3))
    peer = ""
    if importlib.util.find_spec("pandas"):
        read = importlib.import_module("pandas").read_csv
        theirs = min(milliseconds(lambda: read(os.fspath(table), parse_dates=["time"])) for _ in range(3))
        peer = f"pandas, reading only and told the form: {theirs:.0f} ms, {theirs / ours:.1f}x"
    return Row(f"a table of {TABLE_ROWS:,} rows to its picture", f"{ours:.0f} ms", peer)


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    return [
        update_to_frame(warpglass.parents[1]),
        first_frame(warpglass, write_table(scratch / "short.csv", 200)),
        reading(warpglass, write_table(scratch / "long.csv", TABLE_ROWS)),
    ]
