"""`signal serve` beside a Python service on the same protocol, and the estimators beside NumPy.

A round trip runs from sending the request's bytes to holding the reply's, so a client's own JSON is not in it. The peer
has the NumPy transforms of transform_peers.py.
"""

import contextlib
import dataclasses
import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import estimator_peers
from table import Row
from transform_peers import SAMPLES, Peers, best_seconds, difference, noisy_qpsk

ANY_PORT = "tcp://127.0.0.1:0"
MOST_PING_MS = 0.2
SECONDS = 0.3
TRIPS = {"psd": 1_000_000, "wvd": SAMPLES["wvd"], "fam": SAMPLES["fam"], "rf_dna": SAMPLES["dna"]}


def serve_as_peer() -> None:
    numpy, fft, zmq = map(importlib.import_module, ("numpy", "scipy.fft", "zmq"))
    peers = Peers(numpy, fft)
    transforms = {"psd": peers.welch, "wvd": peers.wvd, "fam": peers.fam, "rf_dna": peers.dna}
    socket = zmq.Context().socket(zmq.REP)
    socket.bind(ANY_PORT)
    print(socket.last_endpoint.decode(), flush=True)
    while True:
        request = json.loads(socket.recv())
        reply = {"status": "ok"}
        if transform := transforms.get(request["command"]):
            x = numpy.array(request["iq_real"], numpy.float32) + 1j * numpy.array(request["iq_imag"], numpy.float32)
            reply = {"result": transform(x)[0].tolist()}
        socket.send(json.dumps(reply).encode())


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.address = process.stdout.readline().strip()
        self.socket = self.connect()

    def connect(self) -> Any:
        zmq = importlib.import_module("zmq")
        socket = zmq.Context.instance().socket(zmq.REQ)
        socket.linger, socket.rcvtimeo = 0, 60_000
        socket.connect(self.address)
        return socket

    def ask(self, *frames: Any) -> list[Any]:
        self.socket.send_multipart(frames, copy=False)
        reply: list[Any] = self.socket.recv_multipart(copy=False)
        assert bytes(reply[0].buffer[:8]) != b'{"error"', reply[0].bytes
        return reply

    def ping_ms(self) -> list[float]:
        times = []
        for _ in range(2000):
            start = time.perf_counter()
            self.socket.send(b'{"command": "ping"}')
            self.socket.recv()
            times.append(1e3 * (time.perf_counter() - start))
        return sorted(times)


@contextlib.contextmanager
def started(*command: str) -> Iterator[Server]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def request(command: str, **fields: Any) -> bytes:
    return json.dumps({"command": command} | fields).encode()


def trip_rows(numpy: Any, ours: Server, peer: Server) -> Iterator[Row]:
    ping, peer_ping = statistics.median(ours.ping_ms()), statistics.median(peer.ping_ms())
    yield Row("ping, median", f"{ping:.3f} ms", f"Python {peer_ping:.3f} ms", f"{MOST_PING_MS} ms", ping < MOST_PING_MS)
    for command, count in TRIPS.items():
        x = noisy_qpsk(numpy, count)
        text = request(command, iq_real=x.real.tolist(), iq_imag=x.imag.tolist())
        theirs = best_seconds(partial(peer.ask, text), SECONDS)
        for form, frames in (("decimal", [text]), ("binary", [request(command, binary=True), x])):
            took = best_seconds(partial(ours.ask, *frames), SECONDS)
            yield Row(
                f"{command} of {count:,}, {form}",
                f"{took * 1e3:.3g} ms",
                f"Python {theirs * 1e3:,.0f} ms, {theirs / took:.0f}x",
            )

    # It runs on every core until the service ends.
    a = estimator_peers.gaussian(numpy, 1, 1024, 2048) + 30
    params = {"lambda": 1e-9, "tolerance": 1e-15, "max_iterations": 10**6}
    busy = ours.connect()
    busy.send_multipart([request("lasso", a={"shape": a.shape}, y={"frame": 2}, params=params), a, a[:, 0].copy()])
    time.sleep(0.1)
    times = ours.ping_ms()
    assert not busy.poll(0)
    yield Row(
        "ping while every core computes",
        f"median {statistics.median(times):.3f} ms, 99th percentile {times[-20]:.2f} ms",
    )


def estimator_rows(numpy: Any, ours: Server, cores: str) -> Iterator[Row]:
    def row(title: str, frames: list[Any], peer: Any, apart: Any) -> Row:
        replies = [ours.ask(*frames) for _ in range(3)]
        took = min(json.loads(reply[0].bytes)["processing_time_ms"] for reply in replies)
        if not (error := apart(replies[0][-1].buffer, peer())) < 1e-3:
            return Row(f"{title}, {cores}", f"differs by {error:.1e}", "NumPy", "agrees", False)
        theirs = 1e3 * best_seconds(peer, 0)
        return Row(f"{title}, {cores}", f"{took:.3g} ms", f"NumPy {theirs:.3g} ms, {theirs / took:.1f}x")

    a, y = estimator_peers.sparse_problem(numpy, 1024, 4096)
    params = {"lambda_ratio": estimator_peers.LAMBDA_RATIO}
    yield row(
        "LASSO, complex 1,024 x 4,096",
        [request("lasso", a={"shape": a.shape}, y={"frame": 2}, binary=True, params=params), a, y],
        partial(estimator_peers.lasso, numpy, a, y),
        lambda x, theirs: difference(numpy, numpy.frombuffer(x, complex), theirs),
    )
    mixtures = estimator_peers.mixed_qpsk(numpy, 8, 250_000)
    yield row(
        "FastICA, 8 x 250,000",
        [request("ica", iq={"shape": mixtures.shape}, binary=True), mixtures],
        partial(estimator_peers.fast_ica, numpy, mixtures),
        lambda z, theirs: estimator_peers.mismatch_of_sources(numpy, numpy.frombuffer(z, "c8").reshape(8, -1), theirs),
    )


def measure(part: str, warpglass: str) -> Iterator[Row]:
    if part == "one core":
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    numpy = importlib.import_module("numpy")
    with started(warpglass, "signal", "serve", "--address", ANY_PORT, "--device", "cpu", "--no-log") as ours:
        if part != "trips":
            yield from estimator_rows(numpy, ours, part)
            return
        with started(sys.executable, "-B", __file__) as peer:
            yield from trip_rows(numpy, ours, peer)


def run(warpglass: Path, _data: Path | None, _scratch: Path) -> list[Row]:
    python = os.environ.get("WARPGLASS_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import scipy, zmq"], capture_output=True, check=False).returncode != 0:
        return [Row("service", "skipped: this Python lacks SciPy or pyzmq")]
    printed = [
        subprocess.check_output([python, "-B", __file__, part, str(warpglass)])
        for part in ("trips", "one core", "every core")
    ]
    return [Row(*cells) for rows in printed for cells in json.loads(rows)]


if __name__ == "__main__":
    if len(sys.argv) == 1:
        serve_as_peer()
    print(json.dumps([dataclasses.astuple(row) for row in measure(*sys.argv[1:])]))
