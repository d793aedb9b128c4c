"""A service of the test's own on a free port, and a REQ client as the protocol's first users wrote theirs."""

import json

import numpy as np
import zmq
from harness import PATIENCE, WARPGLASS, Case

ANY_PORT = "tcp://127.0.0.1:0"
DTYPES = {"rf32_le": "<f4", "rf64_le": "<f8", "cf32_le": "<c8", "cf64_le": "<c16"}


def strict_json(text):
    """As JSON.parse reads it."""

    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def decimals(samples, name="iq"):
    return {f"{name}_real": samples.real.tolist(), f"{name}_imag": samples.imag.tolist()}


def noise(*shape, seed=1):
    random = np.random.default_rng(seed)
    return ((random.standard_normal(shape) + 1j * random.standard_normal(shape)) / np.sqrt(2)).astype(np.complex64)


def tone(frequency, count):
    return np.exp(2j * np.pi * frequency * np.arange(count)).astype(np.complex64)


def psk(order, count, seed=1):
    return np.exp(2j * np.pi * np.random.default_rng(seed).integers(order, size=count) / order).astype(np.complex64)


class Client:
    def __init__(self, socket):
        self.socket = socket

    def send(self, command, *frames, **fields):
        self.socket.send_multipart([json.dumps({"command": command} | fields).encode(), *frames])

    def receive(self):
        text, *frames = self.socket.recv_multipart()

        def with_arrays(value):
            if isinstance(value, dict) and "frame" in value:
                return np.frombuffer(frames[value["frame"] - 1], DTYPES[value["format"]]).reshape(value["shape"])
            if isinstance(value, dict):
                return {key: with_arrays(each) for key, each in value.items()}
            return [with_arrays(each) for each in value] if isinstance(value, list) else value

        return with_arrays(strict_json(text)) if frames else strict_json(text)

    def ask(self, command, *frames, **fields):
        self.send(command, *frames, **fields)
        return self.receive()

    def on(self, command, samples, **params):
        return self.ask(command, **decimals(samples), params=params)

    def metric(self, name):
        lines = self.ask("metrics")["metrics"].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"warpglass_signal_{name}"))


class ServiceCase(Case):
    has_gpu = False

    def setUp(self):
        super().setUp()
        self.context = zmq.Context()
        self.addCleanup(self.context.destroy, linger=0)

    def serve(self, *flags, where=("--address", ANY_PORT), **options):
        self.service = self.start(WARPGLASS, "signal", "serve", *where, *flags, **options)
        self.address = self.service.stdout.readline().strip()
        self.assertTrue(self.address, self.address or self.service.stderr.read())
        return self.service

    def connect(self, address=None, kind=zmq.REQ, **options):
        socket = self.context.socket(kind)
        for name, value in ({"rcvtimeo": PATIENCE * 1000, "linger": 0} | options).items():
            setattr(socket, name, value)
        socket.connect(address or self.address)
        self.addCleanup(socket.close)
        return Client(socket)

    def assert_close(self, ours, theirs, share=1e-4):
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        self.assertEqual(ours.shape, theirs.shape)
        self.assertLessEqual(np.abs(ours - theirs).max(), share * np.abs(theirs).max())
