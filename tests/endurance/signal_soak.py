"""The signal service, with clients that ask, err, leave in mid-request and never read."""

import json
import random
import socket
import threading
import time
from contextlib import closing

import numpy as np
import zmq
from harness import PATIENCE
from service_client import Client, ServiceCase, noise, tone
from serving import get
from soak import soak

BLOCK = noise(8192)


class Soak(ServiceCase):
    def test_signal_service(self):
        self.serve("--metrics-port", "0")
        self.metrics = self.service.stdout.readline().strip()
        threading.Thread(target=self.service.stderr.read, daemon=True).start()
        visits = {
            self.spectrum: 0.5,
            self.other_command: 2,
            self.bad_request: 2,
            self.client_that_leaves: 5,
            self.client_that_never_reads: 60,
            self.stranger: 10,
            self.scrape: 15,
        }
        soak(self, "signal service", self.service, visits)
        with self.client() as client:
            self.wait_until(lambda: client.metric("held_bytes") < 1e4)
        self.service.terminate()
        self.assertEqual(self.service.wait(PATIENCE), 0)

    def client(self, kind=zmq.REQ, **options):
        connection = self.context.socket(kind)
        for name, value in ({"rcvtimeo": PATIENCE * 1000, "linger": 0} | options).items():
            setattr(connection, name, value)
        connection.connect(self.address)
        client = Client(connection)
        client.close = connection.close
        return closing(client)

    def spectrum(self):
        size = 2 ** random.randint(6, 11)
        place = random.randrange(size)
        with self.client() as client:
            reply = client.ask("psd", tone(place / size - 0.5, 4 * size), params={"fft_size": size})
        self.assertEqual(np.argmax(reply.get("psd", [-1])), place, reply.get("error"))

    def other_command(self):
        command = random.choice(["spectrogram", "wvd", "cwd", "fam", "rf_dna", "cumulants", "scan"])
        with self.client() as client:
            reply = client.ask(command, BLOCK[: random.randint(2048, 4096)], binary=True, params={"sample_rate": 1e6})
        self.assertNotIn("error", reply)

    def bad_request(self):
        with self.client() as client:
            unknown = json.dumps({"command": f"no-{random.random()}"}).encode()
            client.socket.send(random.choice([b"{", b'{"command": "psd"}', unknown, random.randbytes(5000)]))
            self.assertRegex(client.receive()["error"], "Invalid JSON|Missing IQ data|Unknown command")

    def client_that_leaves(self):
        with self.client() as client:
            client.send("cwd", BLOCK)
            time.sleep(random.uniform(0, 0.02))

    def client_that_never_reads(self):
        with self.client(zmq.DEALER, rcvhwm=1) as client:
            for _ in range(30):
                client.socket.send_multipart([b"", b'{"command": "wvd", "binary": true}', BLOCK])
                time.sleep(0.1)
            time.sleep(random.uniform(0, 20))

    def stranger(self):
        host, port = self.address.removeprefix("tcp://").split(":")
        with socket.create_connection((host, port)) as connection:
            connection.sendall(random.choice([b"", b"\xff\0\0", b"GET / HTTP/1.1\r\n\r\n"]))
            time.sleep(random.uniform(0, 3))

    def scrape(self):
        self.assertIn("warpglass_signal_requests_total", get(self.metrics)[1])
