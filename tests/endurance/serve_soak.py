"""`serve` on eight stand-in GPUs, with viewers, scrapers, traced programs and faults that come and go."""

import itertools
import json
import random
import socket
import struct
import subprocess
import time
from contextlib import closing

from harness import PATIENCE, WARPGLASS, cuda
from serving import DIRECT, ServeCase, get
from soak import soak
from sockets import BINARY, CLOSE, WebSocket, frame
from viewer import feed_url

SUBSCRIBE = json.dumps({"type": "subscribe", "channels": ["telemetry", "kernels", "profiler", "debug"]})


def reset_on_close(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


class Soak(ServeCase):
    def test_serve(self):
        self.kernel_log = self.root / "dev/kmsg"
        self.kernel_log.parent.mkdir()
        self.kernel_log.touch()
        self.numbers, self.webhooks = itertools.count(1), []
        port = self.mock_server(lambda _: (self.webhooks.append(1), (random.choice([200, 200, 503]), b""))[1])
        flags = ["--dcgm-names", "--webhook", f"http://127.0.0.1:{port}", "--incident-quota", "2MB"]
        self.environment["STAND_IN_GPUS"] = "8"
        self.served = self.serve(*flags, "--alert", "temperature_celsius > 85 for 30s")
        visits = {
            self.scrape: 5,
            self.status_page: 20,
            self.viewer: 25,
            self.viewer_that_never_reads: 100,
            self.viewer_that_is_cut_off: 10,
            self.half_a_request: 15,
            self.traced_program: 10,
            self.killed_program: 25,
            self.xid: 60,
        }
        soak(self, "serve", self.served.process, visits)

        (incidents,) = self.served.values("warpglass_incidents_total")
        kernels = sum(self.served.values("warpglass_kernel_duration_seconds_count"))
        print(f"  {kernels:.0f} kernels counted, {incidents:.0f} incidents, {len(self.webhooks)} calls of the webhook")
        self.assertGreater(kernels, 0)
        self.assertGreaterEqual(len(self.webhooks), incidents - 1)
        self.assertEqual(self.served.values("warpglass_failed_saves_total"), [0])
        self.served.process.terminate()
        self.finish(self.served.process)
        self.assertIn("Xid", self.warpglass("report", max(self.folder.glob("incidents/*.warp"))).stdout)

    def scrape(self):
        self.assertEqual(len(self.served.values("warpglass_power_watts", 'kind="gpu"')), 8)

    def status_page(self):
        self.assertIn("NVIDIA H100", get(self.served.address.replace("/?", "/status?"))[1])
        with DIRECT.open(
            self.served.address.replace("/?", "/chart.png?series=power_watts&"), timeout=PATIENCE
        ) as reply:
            self.assertEqual(reply.read()[:4], b"\x89PNG")

    def subscriber(self):
        link = WebSocket(feed_url(self.served.address))
        self.assertEqual(link.status, 101)
        link.send(SUBSCRIBE)
        return closing(link)

    def viewer(self):
        with self.subscriber() as link:
            extent = json.loads(link.read()[1])["extent"]
            link.send(json.dumps({"type": "history", "id": 1, "pixels": 1600} | extent))
            leaving, is_answered = time.monotonic() + random.uniform(1, 5), False
            while time.monotonic() < leaving or not is_answered:
                kind, message = link.read()
                self.assertNotEqual(kind, CLOSE)
                self.assertLess(time.monotonic(), leaving + PATIENCE, "no history came")
                is_answered |= kind == BINARY and b'"answer"' in message[:100]
            link.socket.sendall(frame(struct.pack("!H", 1000), kind=CLOSE, from_client=True))

    def viewer_that_never_reads(self):
        with self.subscriber():
            time.sleep(random.choice([5, 10, 70]))

    def viewer_that_is_cut_off(self):
        with self.subscriber() as link:
            link.send("not JSON")
            link.socket.sendall(frame(SUBSCRIBE, from_client=True)[:20])
            reset_on_close(link.socket)

    def half_a_request(self):
        host, port = self.served.instance.split(":")
        with socket.create_connection((host, port)) as connection:
            request = f"GET /metrics HTTP/1.1\r\nHost: {host}\r\n\r\n".encode()
            connection.sendall(request[: random.choice([0, 20, len(request)])])
            time.sleep(random.choice([0, 1, 12]))
            reset_on_close(connection)

    def program(self, seconds):
        steps = f"device {random.randrange(8)} name kernel_{random.randrange(40)} rate 1000 kernels {seconds * 1000}"
        command = [WARPGLASS, "env", "--", *cuda(steps + " say done")]
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)

    def traced_program(self):
        with self.program(random.randint(1, 10)) as program:
            self.assertEqual((program.communicate(timeout=PATIENCE)[0], program.returncode), ("done\n", 0))

    def killed_program(self):
        with self.program(60) as program:
            time.sleep(random.uniform(0, 6))
            program.kill()

    def xid(self):
        with self.kernel_log.open("a") as log:
            gpu, number = random.randrange(8), next(self.numbers)
            print(
                f"4,{number},{time.monotonic_ns() // 1000},-;NVRM: Xid (PCI:0000:1{gpu}:00): 31, pid=7, MMU", file=log
            )
