"""What the tests of `serve` and `fleet` share. Every server here is on loopback, on a free port."""

import http.server
import re
import threading
import urllib.error
import urllib.request
from dataclasses import dataclass
from subprocess import Popen

from harness import PATIENCE, WARPGLASS, Case

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url, **headers):
    try:
        with DIRECT.open(urllib.request.Request(url, headers=headers), timeout=PATIENCE) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read().decode()


@dataclass
class Served:
    process: Popen
    address: str

    @property
    def instance(self):
        return self.address.split("/")[2]

    def metrics(self):
        return get(f"http://{self.instance}/metrics")[1]

    def values(self, name, *labels):
        """Of the samples of this metric that have all these pieces of text among their labels."""
        lines = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.metrics(), re.MULTILINE)
        return [float(value) for own, value in lines if all(label in own for label in labels)]


class ServeCase(Case):
    def serve(self, *flags, **options):
        process = self.start(WARPGLASS, "serve", "--incident-folder", "incidents", *flags, **options)
        address = process.stdout.readline().strip()
        self.assertRegex(address, r"^http://127\.0\.0\.1:\d+/\?token=[a-p]{32}$", address or process.stderr.read())
        return Served(process, address)

    def mock_server(self, answer, tls=None):
        """`answer` takes a request's body, and gives a status and a body. Gives the port."""

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = answer(self.rfile.read(int(self.headers.get("content-length", 0))))
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

            def do_POST(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server.server_port
