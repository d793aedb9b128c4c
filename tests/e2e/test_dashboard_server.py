"""Who may reach the dashboard and how, and what the commands that serve it print."""

import http.client
import re
import signal
import socket
import ssl
from urllib.parse import urlsplit

from harness import PATIENCE, ROOT, WARPGLASS, cuda
from serving import ServeCase, get
from viewer import Viewer

RECORDING = ROOT / "tests/fixtures/format-1.warp"
HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "A" * 22 + "==",
    "Sec-WebSocket-Version": "13",
}


def ask(address, target=None, headers=None, tls=None):
    """Follows no redirect. Without a target it asks for the address's own."""
    url = urlsplit(address)
    options = {"timeout": PATIENCE} | ({"context": tls} if tls else {})
    connection = (http.client.HTTPSConnection if tls else http.client.HTTPConnection)(url.netloc, **options)
    try:
        connection.request("GET", target or f"{url.path}?{url.query}", headers=headers or {})
        return connection.getresponse()
    finally:
        connection.close()


class ServingFiles(ServeCase):
    def serve_file(self, *words, env=None):
        self.server = self.start(WARPGLASS, "serve", *words, env=env)
        address = self.server.stdout.readline().strip()
        self.assertIn("?token=", address, address or self.server.stderr.read())
        self.shared = self.server.stdout.readline().split()[-1]
        return address

    def test_the_token_is_given_once_and_then_kept_in_a_cookie(self):
        address = self.serve_file(RECORDING)
        for target in ("/", "/app.js", "/ws", "/metrics", "/nothing"):
            self.assertEqual(ask(address, target).status, 401, target)
        self.assertEqual(ask(address, "/healthz").status, 200)
        page = ask(address)
        self.assertIn("script-src 'self'", page.getheader("content-security-policy"))
        cookie = {"Cookie": page.getheader("set-cookie").split(";")[0]}
        self.assertIn("javascript", ask(address, "/app.js", cookie).getheader("content-type"))
        self.assertEqual(ask(address, "/../../etc/passwd", cookie).status, 404)

        def handshake(target="/ws", **more):
            return ask(address, target, HANDSHAKE | cookie | {k.replace("_", "-"): v for k, v in more.items()}).status

        # As through `ssh -L 8080:...`.
        self.assertEqual(handshake(Host="localhost:8080", Origin="http://localhost:8080"), 101)
        self.assertEqual(handshake(Origin="http://localhost:8080"), 403)
        self.assertEqual(handshake(Host="other.test", Origin="http://other.test"), 403)
        self.assertEqual(handshake(Sec_WebSocket_Protocol="warpglass.v2"), 400)
        self.assertEqual(handshake("/ws?recording=1"), 404)
        self.server.terminate()
        self.finish(self.server)

    def test_the_shared_address_shows_all_and_gives_nothing_more(self):
        address = self.serve_file(RECORDING, RECORDING)
        viewer = Viewer(self, self.shared)
        self.assertFalse(viewer.hello["may_control"])
        self.assertNotIn(address.split("=")[1], f"{viewer.hello} {ask(self.shared).getheaders()}")
        self.assertEqual(viewer.ask("debug", command={"type": "continue"})["code"], "forbidden")
        viewer.send(type="subscribe", channels=["profiler"])
        self.assertEqual(viewer.next("verdict")["report"], self.report(RECORDING))
        self.assertEqual(viewer.ask("diff")["diff"]["a"]["device"], "NVIDIA H100 80GB HBM3")

    def test_a_proxy_may_leave_its_prefix_on_or_take_it_off(self):
        address = self.serve_file(RECORDING, "--base-path", "gpu/node7/")
        query = urlsplit(address).query
        self.assertEqual(urlsplit(address).path, "/gpu/node7/")
        for path in ("/gpu/node7/", "/gpu/node7/app.js", "/", "/app.js"):
            self.assertEqual(ask(address, f"{path}?{query}").status, 200, path)
        self.assertEqual(ask(address, f"/gpu/node7?{query}").getheader("location"), f"/gpu/node7/?{query}")
        self.assertEqual(ask(address, f"/gpu/node7/ws?{query}", HANDSHAKE).status, 101)

    def test_over_ssh_it_prints_the_line_that_forwards_the_port(self):
        session = {"SSH_CONNECTION": "192.0.2.1 50000 192.0.2.7 2222", "USER": "me"}
        port = urlsplit(self.serve_file(RECORDING, env=session)).port
        self.assertIn(f": ssh -L {port}:127.0.0.1:{port} -p 2222 me@192.0.2.7\n", self.server.stdout.readline())

    def test_with_a_certificate_it_speaks_tls_only(self):
        make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        for name in ("", "other-"):
            self.finish(self.start(*make.split(), "-keyout", f"{name}key", "-out", f"{name}certificate"))
        address = self.serve_file(RECORDING, "--tls-cert", "certificate", "--tls-key", "key")
        self.assertTrue(address.startswith("https://"))
        trust = ssl.create_default_context(cafile=self.folder / "certificate")
        with self.assertRaises((OSError, http.client.HTTPException)):
            ask(address)
        self.assertIn("; Secure", ask(address, tls=trust).getheader("set-cookie"))
        self.assertEqual(ask(address, "/ws?" + urlsplit(address).query, HANDSHAKE, trust).status, 101)
        for flags, why in (
            (["--tls-cert", "certificate", "--tls-key", "other-key"], "does not hold the key of certificate"),
            (["--tls-cert", "key"], "holds no certificate"),
            (["--tls-cert", "absent"], "absent"),
            (["--tls-key", "key"], "without a certificate"),
        ):
            self.assertIn(why, self.warpglass("serve", RECORDING, *flags, status=2).stderr)

    def test_what_cannot_be_served_is_refused_before_any_address(self):
        (self.folder / "notes.txt").write_text("nothing of use")
        for words, why in (
            (["absent.warp"], "absent.warp"),
            ([RECORDING, "notes.txt"], "notes.txt"),
            ([RECORDING, "--alert", "busy_pct > 1"], "--alert is for watching this machine"),
            ([RECORDING, "--base-path", "/a/../b"], "not a plain path"),
        ):
            refused = self.warpglass("serve", *words, status=2)
            self.assertEqual(refused.stdout, "")
            self.assertIn(why, refused.stderr)


class ServingLive(ServeCase):
    def test_a_run_is_shown_until_it_ends_and_keeps_its_output_and_status(self):
        program = " ".join(map(str, cuda("device 0 kernels 50"))) + "; echo ready; read line; exit 7"
        run = self.start_run(["sh", "-c", program], "--serve")
        address = run.stderr.readline().strip()
        self.assertEqual(ask(address, "/metrics").status, 401)
        self.assertEqual(ask(address, "/healthz").status, 200)
        self.wait_until(lambda: "NVIDIA H100" in get(address.replace("/?", "/metrics?"))[1])
        viewer = Viewer(self, address)
        viewer.send(type="subscribe", channels=["telemetry", "profiler"])
        self.assertIn(
            "NVIDIA H100 80GB HBM3", [device["name"] for device in viewer.next("health")["health"]["devices"]]
        )
        self.expect_line(run, "ready")
        self.wait_until(lambda: viewer.ask("search", text="")["count"] >= 50)
        run.stdin.write("\n")
        run.stdin.flush()
        self.assertEqual(viewer.next("ended")["recording"], "out.warp")
        self.assertEqual(self.finish(run, 7).stdout, "")
        (final,) = (each["report"] for each in viewer.unread if each.get("is_final"))
        self.assertEqual(final["kernels"][0]["total_us"], self.report()["kernels"][0]["total_us"])

    def test_it_can_stay_up_after_the_program(self):
        run = self.start_run(["false"], "--keep-serving")
        address = run.stderr.readline().strip()
        while "Ctrl-C" not in run.stderr.readline():
            self.assertIsNone(run.poll())
        viewer = Viewer(self, address)
        self.assertFalse(viewer.hello["is_live"])
        viewer.send(type="subscribe", channels=["profiler"])
        self.assertEqual(viewer.next("verdict")["report"]["processes"][0]["exit_code"], 1)
        run.send_signal(signal.SIGINT)
        self.finish(run, 1)

    def test_a_port_that_is_taken_stops_the_program_from_starting(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            refused = self.finish(self.start_run(["echo", "ran"], "--serve", "--port", taken.getsockname()[1]), 125)
        self.assertEqual(refused.stdout, "")
        self.assertIn("already in use", refused.stderr)

    def test_the_standing_server_shows_sensors_and_the_programs_that_it_wakes(self):
        served = self.serve()
        self.assertIn("<h2>Devices", get(served.address.replace("/?", "/status?"))[1])
        viewer = Viewer(self, served.address)
        self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 1000 kernels 1000000"))
        self.wait_until(lambda: viewer.ask("search", text="")["count"] > 0)
        tables = [message for message in viewer.unread if message["type"] == "catalog"]
        cards = {row["id"] for each in tables for row in each.get("devices", []) if re.match("GPU-", row["uuid"])}
        for table in ("tracks", "sources"):
            self.assertLessEqual(cards, {row["device"] for each in tables for row in each.get(table, [])})
        self.assertEqual(len(cards), 1)
