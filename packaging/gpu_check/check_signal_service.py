"""Round trips through `signal serve` with binary frames, and the estimators on CUDA beside the CPU and CuPy."""

import contextlib
import ctypes
import importlib
import importlib.util
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import estimator_peers
from bundle import Bundle, CheckError, Json
from table import Row
from transform_peers import MOST_DIFFERENCE, SAMPLES, best_seconds, difference, noisy_qpsk

MOST_TRIP_MS = 3
SECONDS = 0.3
# For each command, its samples and the name of its largest result.
TRIPS = {
    "wvd": (SAMPLES["wvd"], "wvd"),
    "cwd": (SAMPLES["cwd"], "cwd"),
    "fam": (SAMPLES["fam"], "scf_magnitude"),
    "rf_dna": (SAMPLES["dna"], "features"),
    "cumulants": (SAMPLES["cumulants"], "cum4"),
}
LASSO_SHAPE, ICA_SHAPE = (2048, 8192), (8, 2_000_000)
DTYPES = {"rf32_le": "f4", "rf64_le": "f8", "cf32_le": "c8", "cf64_le": "c16"}
ZMQ_REQ, ZMQ_SNDMORE, ZMQ_LINGER, ZMQ_RCVTIMEO = 3, 2, 17, 27


class Client:
    """A REQ socket of the bundle's own libzmq, since the machine may have no pyzmq."""

    def __init__(self, bundle: Bundle, address: str) -> None:
        self.zmq = ctypes.CDLL(str(next(bundle.folder.glob("lib/**/libzmq.so.5"), "libzmq.so.5")))
        self.zmq.zmq_ctx_new.restype = self.zmq.zmq_socket.restype = ctypes.c_void_p
        self.socket = ctypes.c_void_p(self.zmq.zmq_socket(ctypes.c_void_p(self.zmq.zmq_ctx_new()), ZMQ_REQ))
        for option, value in ((ZMQ_LINGER, 0), (ZMQ_RCVTIMEO, 60_000)):
            self.zmq.zmq_setsockopt(self.socket, option, ctypes.byref(ctypes.c_int(value)), ctypes.c_size_t(4))
        self.zmq.zmq_connect(self.socket, address.encode())

    def ask(self, request: Json, *frames: bytes, wanted: str = "") -> tuple[Json, Any]:
        """Gives the reply, and the member that is wanted as an array."""
        for place, frame in enumerate((json.dumps(request | {"binary": True}).encode(), *frames)):
            self.zmq.zmq_send(self.socket, frame, ctypes.c_size_t(len(frame)), ZMQ_SNDMORE * (place < len(frames)))
        self.zmq.zmq_msg_data.restype = ctypes.c_void_p
        message, has_more = (ctypes.c_uint64 * 8)(), True
        received: list[bytes] = []
        while has_more:
            self.zmq.zmq_msg_init(message)
            if (size := self.zmq.zmq_msg_recv(message, self.socket, 0)) < 0:
                raise CheckError(f"the service did not answer {request['command']}")
            received.append(ctypes.string_at(self.zmq.zmq_msg_data(message), size) if wanted or not received else b"")
            has_more = self.zmq.zmq_msg_more(message)
            self.zmq.zmq_msg_close(message)
        reply = json.loads(received[0])
        if "error" in reply:
            raise CheckError(reply["error"])
        numpy, member = importlib.import_module("numpy"), reply.get(wanted, 0)
        if not isinstance(member, dict):
            return reply, numpy.array(member)
        return reply, numpy.frombuffer(received[member["frame"]], DTYPES[member["format"]]).reshape(member["shape"])


@contextlib.contextmanager
def service_on(bundle: Bundle, device: str) -> Iterator[Client]:
    command = [
        str(bundle.warpglass),
        "signal",
        "serve",
        "--address",
        "tcp://127.0.0.1:0",
        "--device",
        device,
        "--no-log",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout and process.stderr
            if not (address := process.stdout.readline().strip()):
                raise CheckError(process.stderr.read().strip())
            yield Client(bundle, address)
        finally:
            process.terminate()


def transport_ms(client: Client, request: Json, samples: bytes) -> float:
    start = time.perf_counter()
    inside: float = client.ask(request, samples)[0]["processing_time_ms"]
    return 1e3 * (time.perf_counter() - start) - inside


def trip_rows(numpy: Any, gpu: Client, cpu: Client) -> Iterator[Row]:
    for command, (count, result) in TRIPS.items():
        request, samples = {"command": command}, noisy_qpsk(numpy, count).tobytes()
        apart = difference(numpy, *(client.ask(request, samples, wanted=result)[1] for client in (gpu, cpu)))
        took, on_cpu = (1e3 * best_seconds(partial(client.ask, request, samples), SECONDS) for client in (gpu, cpu))
        floor = min(transport_ms(gpu, request, samples) for _ in range(10))
        figure = f"{took:.2f} ms, of which the transport's floor is {floor:.2f}; differs by {apart:.0e}"
        met = took < MOST_TRIP_MS and apart <= 10 * MOST_DIFFERENCE
        yield Row(f"{command} through the service", figure, f"CPU {on_cpu:.2f} ms", f"{MOST_TRIP_MS} ms", met)


def cupy_note(solve: Callable[..., Any], *arrays: Any) -> str:
    """From the host's arrays and back, as ours."""
    if importlib.util.find_spec("cupy") is None:
        return ""
    cupy = importlib.import_module("cupy")
    return f", CuPy {1e3 * best_seconds(lambda: solve(cupy, *map(cupy.asarray, arrays)).get(), 0):.3g} ms"


def estimator_rows(numpy: Any, gpu: Client, cpu: Client) -> Iterator[Row]:
    a, y = estimator_peers.sparse_problem(numpy, *LASSO_SHAPE)
    mixtures = estimator_peers.mixed_qpsk(numpy, *ICA_SHAPE)
    params = {"lambda_ratio": estimator_peers.LAMBDA_RATIO}
    lasso = {"command": "lasso", "a": {"shape": LASSO_SHAPE}, "y": {"frame": 2}, "params": params}
    ica = {"command": "ica", "iq": {"shape": ICA_SHAPE}}
    cases: list[tuple[str, Json, list[Any], str, Callable[..., Any], Callable[..., float]]] = [
        ("LASSO", lasso, [a, y], "x", estimator_peers.lasso, difference),
        ("FastICA", ica, [mixtures], "sources", estimator_peers.fast_ica, estimator_peers.mismatch_of_sources),
    ]
    for name, request, arrays, result, peer, compare in cases:
        frames = [array.tobytes() for array in arrays]
        (reply, ours), (_, theirs) = (client.ask(request, *frames, wanted=result) for client in (gpu, cpu))
        took, on_cpu = (
            min(each.ask(request, *frames)[0]["processing_time_ms"] for _ in range(2)) for each in (gpu, cpu)
        )
        apart = compare(numpy, ours, theirs)
        yield Row(
            f"{name}, complex {arrays[0].shape[0]:,} x {arrays[0].shape[1]:,}",
            f"{took:.3g} ms for {reply['iterations']} iterations; differs by {apart:.0e}",
            f"CPU {on_cpu:.3g} ms{cupy_note(peer, *arrays)}",
            "agrees with the CPU",
            reply["converged"] and apart < 1e-3,
        )


def check(bundle: Bundle) -> Iterator[Row]:
    if importlib.util.find_spec("numpy") is None:
        yield Row("service", "skipped: this Python has no NumPy; set PYTHON to one that has")
        return
    numpy = importlib.import_module("numpy")
    with service_on(bundle, "cuda") as gpu, service_on(bundle, "cpu") as cpu:
        yield from trip_rows(numpy, gpu, cpu)
        yield from estimator_rows(numpy, gpu, cpu)
        gpu.ask({"command": "cleanup"})
        memory = gpu.ask({"command": "memory"})[0]
        spare = memory["total_bytes"] - memory["used_bytes"]
        yield Row("spare GPU memory after cleanup", f"{spare} bytes", "", "0", memory["gpu_available"] and spare == 0)
