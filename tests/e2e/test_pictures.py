import base64
import json
import struct
import urllib.request

from harness import PATIENCE, UPLOAD_RECORDING, WARPGLASS, cuda
from serving import DIRECT, ServeCase, get


def png_size(file):
    if not file.startswith(b"\x89PNG") or not file.endswith(b"IEND\xaeB`\x82"):
        raise ValueError(f"not a whole PNG: {file[:40]!r}")
    return struct.unpack(">II", file[16:24])


def fetch(url):
    with DIRECT.open(urllib.request.Request(url), timeout=PATIENCE) as response:
        return response.headers["content-type"], response.read()


class ReportPictures(ServeCase):
    def test_the_verdict_is_saved_as_a_picture_beside_the_usual_report(self):
        self.record(cuda(f"replay {UPLOAD_RECORDING}"))
        plain = self.warpglass("report", "out.warp", "--json").stdout
        self.assertEqual(self.warpglass("report", "out.warp", "--json", "--png", "out.png").stdout, plain)
        dark = (self.folder / "out.png").read_bytes()
        self.assertEqual(png_size(dark), (1400, 860))
        self.warpglass("report", "out.warp", "--png", "out.png", "--light", "--size", "700x500@2")
        self.assertEqual(png_size((self.folder / "out.png").read_bytes()), (1400, 1000))
        self.warpglass("report", "out.warp", "--png", "out.webp")
        self.assertEqual((self.folder / "out.webp").read_bytes()[8:12], b"WEBP")

    def test_no_other_file_is_overwritten(self):
        self.record(cuda("device 0 kernels 10"))
        page = "<!doctype html><title>Mine</title>"
        (self.folder / "mine.html").write_text(page)
        for flag, path in ("--png", "out.warp"), ("--html", "out.warp"), ("--html", "mine.html"):
            self.assertIn("was left alone", self.warpglass("report", "out.warp", flag, path, status=2).stderr)
        self.assertEqual((self.folder / "mine.html").read_text(), page)
        for _ in range(2):
            self.warpglass("report", "out.warp", "--html", "report.html", "--png", "report.png")
        huge = self.warpglass("report", "out.warp", "--png", "huge.png", "--size", "90000x90000", status=2)
        self.assertIn("too large", huge.stderr)


class ServedPictures(ServeCase):
    def test_a_machine_draws_its_series_for_those_with_the_token(self):
        served = self.serve()
        route = served.address.replace("/?", "/chart.png?")
        self.wait_until(lambda: get(route + "&gpu=7")[0] != 503)
        media_type, picture = fetch(route + "&series=power_watts&series=temperature_celsius&size=600x300&last=1m")
        self.assertEqual((media_type, png_size(picture)), ("image/png", (600, 300)))
        media_type, picture = fetch(served.address.replace("/?", "/chart.webp?series=power_watts&gpu=0&"))
        self.assertEqual((media_type, picture[8:12]), ("image/webp", b"WEBP"))
        self.assertEqual(get(f"http://{served.instance}/chart.webp?series=power_watts")[0], 401)
        for query, complaint in (
            ("series=power_wats", "did you mean power_watts?"),
            ("size=90000x600", "too large"),
            ("theme=blue", "dark or light"),
            ("gpu=7", "no GPU 7"),
            ("last=soon", "last"),
        ):
            status, text = get(f"{route}&{query}")
            self.assertEqual(status, 400, query)
            self.assertIn(complaint, text)

    def test_a_recording_draws_what_was_asked_for(self):
        self.record(cuda("device 0 rate 1000 kernels 700"))
        address = self.start(WARPGLASS, "serve", "out.warp").stdout.readline().strip()
        route = address.replace("/?", "/chart.png?")
        both = fetch(route + "&series=power_watts,temperature_celsius")[1]
        self.assertEqual(both, fetch(route + "&series=power_watts&series=temperature_celsius")[1])
        self.assertNotEqual(both, fetch(route + "&series=power_watts")[1])
        self.assertEqual(get(route + "&recording=1")[0], 404)

    def test_an_alert_comes_with_a_picture_of_its_sensor(self):
        calls = []
        port = self.mock_server(lambda body: (calls.append(json.loads(body)), (200, b""))[1])
        self.serve("--alert", "temperature_celsius > 20 for 1s", "--webhook", f"http://127.0.0.1:{port}/")
        self.wait_until(lambda: calls)
        kind, _, encoded = calls[0]["picture"].partition(",")
        self.assertEqual(kind, "data:image/png;base64")
        self.assertEqual(png_size(base64.b64decode(encoded, validate=True)), (900, 400))
