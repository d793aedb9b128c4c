"""`warpglass signal serve` through pyzmq. test_signal_service.py runs these."""

import json
import signal
import stat
import threading
import urllib.request

import numpy as np
import zmq
import zmq.auth
from harness import EMULATED_GPU, needs_kernels
from scipy import signal as scipy_signal
from scipy import stats
from service_client import ANY_PORT, ServiceCase, decimals, noise, psk, tone

STATS = {"requests_total", "requests_success", "requests_failed", "bytes_processed", "uptime_seconds"}
STATS |= {"requests_per_second", "last_request_ago"}


class ExistingClients(ServiceCase):
    def setUp(self):
        super().setUp()
        self.serve("--no-log")
        self.client = self.connect()

    def test_housekeeping(self):
        ping = self.client.ask("PING", surplus=[1, {"key": None}])
        self.assertEqual((ping["status"], ping["gpu_available"], ping["gpu_memory_used_mb"]), ("ok", False, 0))
        self.assertEqual(set(ping["stats"]), STATS)
        self.assertIsNone(ping["stats"]["last_request_ago"])
        memory = self.client.ask("memory")
        self.assertGreaterEqual(memory.pop("processing_time_ms"), 0)
        self.assertEqual(memory, {"gpu_available": False, "device_id": -1, "used_bytes": 0, "total_bytes": 0})
        cleanup = self.client.ask("cleanup")
        self.assertEqual((cleanup["status"], cleanup["message"]), ("ok", "GPU memory cleared"))
        self.assertNotIn("status", self.client.on("psd", noise(2000)))
        self.client.ask("nothing")
        counts = self.client.ask("stats")
        self.assertEqual(set(counts), STATS | {"processing_time_ms"})
        kinds = ("requests_total", "requests_success", "requests_failed", "bytes_processed")
        self.assertEqual([counts[kind] for kind in kinds], [5, 4, 1, 16000])
        self.assertGreaterEqual(counts["last_request_ago"], 0)

    def test_psd(self):
        x = noise(30_000) + tone(0.2, 30_000) + 1
        windows = {"hann": np.hanning, "hamming": np.hamming, "blackman": np.blackman, "bartlett": np.bartlett}
        windows["kaiser"] = lambda size: np.kaiser(size, 14)
        for params in [{}, {"fft_size": 64, "overlap": 0}] + [
            {"fft_size": 999, "overlap": 0.95, "window": name} for name in windows
        ]:
            size, overlap = params.get("fft_size", 1024), params.get("overlap", 0.5)
            window = windows[params.get("window", "hann")](size)
            shared = size - int(size * (1 - overlap))
            _, power = scipy_signal.welch(x, window=window, noverlap=shared, detrend=False, return_onesided=False)
            reply = self.client.on("psd", x, **params)
            self.assertEqual((reply["fft_size"], reply["num_bins"]), (size, size))
            np.testing.assert_allclose(reply["psd"], 10 * np.log10(np.fft.fftshift(power) + 1e-12), atol=2e-3)
        np.testing.assert_allclose(self.client.ask("psd", **decimals(np.zeros(1024)))["psd"], -120, atol=1e-4)

    def test_time_frequency_planes(self):
        x = tone(0.125, 2000)
        for command in ("wvd", "cwd"):
            for points, step in ((None, 4), (30, 66), (5000, 1)):
                reply = self.client.on(command, x, num_time_points=points)
                times = list(range(128, 2000 - 128, step))[: points or 500]
                self.assertEqual((reply["time_axis"], reply["shape"]), (times, [len(times), 256]))
                self.assertEqual(reply["freq_axis"], (np.arange(-128, 128) / 256).tolist())
                row = np.array(reply[command])[len(times) // 2]
                self.assertEqual(reply["freq_axis"][row.argmax()], 0.125)
                self.assertAlmostEqual(row.mean(), 1, places=3)
                self.assertLess(abs(row[32]), 0.01 * row.max(), "no ghost half the rate away")
            short = self.client.on(command, x[:200])
            self.assertEqual((short[command], short["shape"], short["time_axis"]), ([[0] * 256], [1, 256], [0]))
        self.assertAlmostEqual(np.max(self.client.on("wvd", x)["wvd"]), 255, delta=0.1)
        smoothed = self.client.on("wvd", x, smoothing=True, nfft=128, smooth_window=32)
        self.assertAlmostEqual(np.max(smoothed["wvd"]), np.hamming(33).sum(), delta=0.01)

    def test_choi_williams_suppresses_the_cross_term(self):
        x = tone(0.125, 1024) + tone(-0.125, 1024)

        def cross_term(command, **params):
            plane = np.array(self.client.on(command, x, **params)[command])
            return np.abs(plane[80:110, 128]).max() / plane[80:110, 160].mean()

        self.assertAlmostEqual(cross_term("wvd"), 2, delta=0.05)
        self.assertLess(cross_term("cwd"), cross_term("cwd", sigma=10))
        self.assertLess(cross_term("cwd", sigma=10), 0.1)

    def test_fam(self):
        x = psk(2, 2500).repeat(8) * tone(0.125, 20_000)
        for params, rate, size, most in (
            ({}, 1e6, 256, 0.5),
            ({"sample_rate": 8e3, "nfft": 100, "overlap": 0.9, "alpha_max": 0.2}, 8e3, 100, 0.2),
        ):
            reply = self.client.on("fam", x, **params)
            surface, cycles = np.array(reply["scf_magnitude"]), np.array(reply["cyclic_freqs"]) / rate
            self.assertEqual([list(surface.shape), surface.shape[1], surface.max()], [reply["shape"], size, 1])
            self.assertEqual(reply["cyclic_profile"], surface.max(axis=1).tolist())
            self.assertAlmostEqual(cycles[-1], most, delta=0.003)
            self.assertAlmostEqual(
                reply["spectral_freqs"][surface[len(cycles) // 2].argmax()] / rate, 0.125, delta=0.02
            )
            feature = np.where(cycles > 0.05, reply["cyclic_profile"], 0).argmax()
            self.assertAlmostEqual(cycles[feature], 1 / 8, delta=0.002)
        self.assertEqual(np.max(self.client.on("fam", np.zeros(4096))["scf_magnitude"]), 0)

    def test_rf_dna_and_cumulants(self):
        x = noise(5003) + 1
        steps = np.angle(x[1:] * x[:-1].conj())
        parts = np.array([np.abs(x), np.angle(x), np.append(steps, steps[-1])], float)[:, :5000].reshape(60, -1)
        reply = self.client.on("rf_dna", x)
        self.assertEqual((reply["feature_count"], reply["regions"]), (180, 20))
        self.assert_close(
            reply["features"], np.stack([parts.var(1), stats.skew(parts, 1), stats.kurtosis(parts, 1)], 1).ravel()
        )
        for samples, expected in ((psk(2, 40_000), (-2, 16)), (psk(4, 40_000), (-1, 4)), (noise(40_000), (0, 0))):
            reply = self.client.on("cumulants", samples)
            np.testing.assert_allclose([reply["cum4"], reply["cum6"]], expected, atol=0.1)
        self.assertEqual({"cum2", "cum4", "cum6"} & set(self.client.on("cumulants", x, orders=[2, 6])), {"cum6"})

    def test_bad_requests_get_an_error_and_the_service_lives_on(self):
        self.assertEqual(self.client.ask("Dance"), {"error": "Unknown command: dance"})
        self.assertEqual(self.client.ask("psd"), {"error": "Missing IQ data"})
        self.assertEqual(self.client.ask("fam", iq_real=[1]), {"error": "Missing IQ data"})
        for text in (b"", b"{oops", b"\xff\xfe", b'{"command": "psd", "iq_real": [1, 2'):
            self.client.socket.send(text)
            self.assertRegex(self.client.receive()["error"], "^Invalid JSON: .")
        good = decimals(noise(2000))
        for command, fields, expected in (
            ("psd", good | {"iq_imag": [0] * 1999}, "differ in length: 2000 and 1999"),
            ("psd", good | {"iq_imag": [0, float("nan")] * 1000}, r"iq_imag\[1\] is NaN"),
            ("wvd", good | {"iq_real": [None] * 2000}, r"iq_real\[0\] is null"),
            ("psd", good | {"iq_real": {"0": 1}}, "must be an array"),
            ("cumulants", good | {"iq_real": [1e30] * 2000}, "sample 0"),
            ("cumulants", decimals(noise(0)), "no samples"),
            ("psd", decimals(noise(100)), "100"),
            ("rf_dna", decimals(noise(50)), "50"),
            ("fam", decimals(noise(300)), "300"),
            ("psd", good | {"params": {"window": "tukey"}}, "window must be one of hann, "),
            ("psd", good | {"params": {"fft_size": 100.5}}, "fft_size must be a whole number"),
            ("psd", good | {"params": {"overlap": 1}}, "overlap must be a number from 0"),
            ("cwd", good | {"params": {"sigma": "1"}}, "sigma must be a number"),
            ("wvd", good | {"params": {"num_time_points": 0}}, "num_time_points"),
            ("wvd", good | {"params": [1]}, "params must be an object"),
            ("wvd", decimals(np.zeros(50_000)) | {"params": {"nfft": 8192}}, "over its limit"),
        ):
            reply = self.client.ask(command, **fields)
            self.assertRegex(reply["error"], f"^ValueError: .*{expected}")
            self.assertEqual((set(reply), reply["command"]), ({"error", "command", "processing_time_ms"}, command))
        self.assertEqual(self.client.ask("ping", params=None)["status"], "ok")


class Additions(ServiceCase):
    def test_binary_frames_give_what_decimals_do(self):
        self.serve()
        client = self.connect()
        stored = np.random.default_rng(2).integers(-100, 100, 8000)
        x = (stored / 128).view(complex).astype(np.complex64)
        for command, key in (
            ("psd", "psd"),
            ("wvd", "wvd"),
            ("fam", "scf_magnitude"),
            ("rf_dna", "features"),
            ("spectrogram", "spectrogram"),
        ):
            reply = client.ask(command, x.tobytes(), binary=True)
            self.assertIsInstance(reply[key], np.ndarray)
            self.assert_close(reply[key], client.on(command, x)[key], 1e-7)
        expected = client.on("psd", x)["psd"]
        for name, frame in (
            ("cs8", stored.astype("i1")),
            ("cu8", (stored + 128).astype("u1")),
            ("ci16_le", (stored * 256).astype("<i2")),
            ("ci16_be", (stored * 256).astype(">i2")),
            ("cf64_le", x.astype(complex)),
        ):
            self.assert_close(
                client.ask("psd", b"unused", frame.tobytes(), iq={"frame": 2, "format": name})["psd"], expected, 1e-6
            )
        self.assertIn("not a whole number", client.ask("psd", bytes(8001))["error"])
        self.assertIn("the last is frame 0", client.ask("psd", iq={"frame": 1})["error"])
        self.assertIn("no samples", client.ask("psd", b"")["error"])
        x[77] = np.nan
        for command in ("psd", "wvd", "cwd", "fam", "rf_dna", "cumulants", "scan", "spectrogram"):
            self.assertIn("sample 77", client.ask(command, x.tobytes(), binary=True).get("error", ""), command)

    def test_a_batch_shares_samples_and_fails_item_by_item(self):
        self.serve()
        client = self.connect()
        x, other = noise(4000), tone(0.25, 2000)
        items = [
            {"command": "psd"},
            {"command": "psd", "params": {"fft_size": 8192}},
            {"command": "psd"} | decimals(other),
        ]
        items += [{"command": "cumulants", "binary": False}, {"command": "batch"}, {"command": "what"}]
        first, failed, own, cumulants, nested, unknown = client.ask("batch", x.tobytes(), requests=items, binary=True)[
            "results"
        ]
        self.assert_close(first["psd"], client.on("psd", x)["psd"], 1e-7)
        self.assertEqual(
            (failed["command"], own["psd"].argmax(), unknown), ("psd", 768, {"error": "Unknown command: what"})
        )
        self.assertEqual(cumulants["cum4"], client.on("cumulants", x)["cum4"])
        self.assertIn("cannot hold another", nested["error"])
        self.assertIn("at most 1024", client.ask("batch", requests=[{"command": "ping"}] * 1025)["error"])

    def test_captures_are_read_under_the_root_only(self):
        root, x = self.folder / "root", noise(60_000) / 30
        x[20_000:44_000] += psk(4, 3000).repeat(8)
        (root / "day").mkdir(parents=True)
        meta = json.dumps(
            {
                "global": {"core:datatype": "cf32_le", "core:version": "1.0.0", "core:sample_rate": 1e3},
                "captures": [],
                "annotations": [],
            }
        )
        for path in (
            root / "day/a.sigmf-data",
            root / "plain.cf32",
            self.folder / "secret.cf32",
            self.folder / "root2.cf32",
        ):
            x.tofile(path)
        (root / "day/a.sigmf-meta").write_text(meta)
        (root / "pair.sigmf-meta").write_text(meta)
        (root / "pair.sigmf-data").symlink_to("../secret.cf32")
        (root / "link.cf32").symlink_to(self.folder / "secret.cf32")
        (root / "up").symlink_to("..")
        (root / "inside.cf32").symlink_to("plain.cf32")
        self.serve("--root", "root")
        client = self.connect()

        reply = client.ask("psd", capture={"path": "day/a.sigmf-meta", "start": "2s", "length": 5000})
        self.assert_close(reply["psd"], client.on("psd", x[2000:7000])["psd"], 1e-6)
        self.assertEqual((reply["capture"]["start"], reply["capture"]["sample_rate"]), (2000, 1000))
        self.assertIn("psd", client.ask("psd", capture="inside.cf32"))
        self.assertEqual(client.ask("fam", capture="day/a.sigmf-meta")["spectral_freqs"][0], -500)
        self.assertIn("sample rate", client.ask("fam", capture="plain.cf32")["error"])
        for found in (
            client.ask("scan", capture="day/a.sigmf-meta"),
            client.ask("scan", x.tobytes(), params={"sample_rate": 1e3}),
        ):
            burst = max(found["bursts"], key=lambda each: each["snr_db"])
            self.assertAlmostEqual(burst["start"], 20_000, delta=1000)
            self.assertEqual(found["sample_rate_hz"], 1000)
        outside = [
            "../secret.cf32",
            str(self.folder / "secret.cf32"),
            "day/../../root2.cf32",
            "link.cf32",
            "up/secret.cf32",
        ]
        for path in (*outside, "pair.sigmf-meta", "-", "day", "absent.cf32", "plain.cf32\0.cu8"):
            for command in ("psd", "ica"):
                self.assertRegex(
                    client.ask(command, capture=path).get("error", ""), "^ValueError: (?!there is only one)", path
                )
        self.serve()
        self.assertIn("--root", self.connect().ask("psd", capture="secret.cf32")["error"])

    @needs_kernels
    def test_a_gpu_gives_the_same_and_its_memory_comes_back(self):
        a, y = noise(12, 20), noise(12, seed=2)
        self.serve()
        on_cpu = self.connect()
        self.serve("--device", "cuda", env={"LD_LIBRARY_PATH": str(EMULATED_GPU)})
        client = self.connect()
        self.assertTrue(client.ask("ping")["gpu_available"])
        for command, fields, key in (
            ("lasso", decimals(a, "a") | decimals(y, "y"), "x_real"),
            ("psd", decimals(noise(4096)), "psd"),
        ):
            reply = client.ask(command, **fields)
            self.assertEqual(reply["device"], "cuda")
            self.assert_close(reply[key], on_cpu.ask(command, **fields)[key])
        memory = client.ask("memory")
        self.assertTrue(memory["device_id"] == 0 and memory["total_bytes"] > 0 and memory["free_blocks"] > 0, memory)
        client.ask("cleanup")
        memory = client.ask("memory")
        self.assertEqual((memory["total_bytes"], memory["free_blocks"]), (memory["used_bytes"], 0))


class Operation(ServiceCase):
    def start_endless_work(self):
        client = self.connect()
        a = noise(200, 600) + 30
        params = {"lambda": 1e-9, "tolerance": 1e-15, "max_iterations": 10**6, "restart": False}
        client.send("lasso", a.tobytes(), a={"shape": a.shape}, **decimals(noise(200, seed=2), "y"), params=params)
        return client

    def test_requests_run_together_and_a_full_queue_refuses(self):
        self.serve("--workers", "2", "--queue", "1")
        client = self.connect()
        busy = [self.start_endless_work()]
        self.wait_until(lambda: client.metric("running_requests") == 1)
        self.assertIn("psd", client.on("psd", noise(2000)))
        busy += [self.start_endless_work(), self.start_endless_work()]
        self.wait_until(lambda: (client.metric("running_requests"), client.metric("waiting_requests")) == (2, 1))
        self.assertRegex(client.on("psd", noise(2000))["error"], "^Busy: the queue is full")
        self.assertEqual(client.ask("ping")["status"], "ok")
        self.assertFalse(any(each.socket.poll(0) for each in busy))

        self.service.send_signal(signal.SIGTERM)
        for each in busy:
            self.assertIn("the service is stopping", each.receive()["error"])
        self.assertIn("psd: ", self.finish(self.service).stderr)

    def test_clients_that_vanish_leave_nothing(self):
        self.serve("--no-log")
        client = self.connect()
        unread = self.connect(kind=zmq.DEALER, rcvhwm=1)
        for _ in range(8):
            unread.send("wvd", noise(10_000).tobytes())
        self.wait_until(lambda: client.metric('requests_total{command="wvd"') == 8)
        working = self.start_endless_work()
        self.wait_until(lambda: client.metric("running_requests") == 1)
        self.assertGreater(client.metric("held_bytes"), 10**7)
        unread.socket.close()
        working.socket.close()
        self.wait_until(lambda: client.metric("held_bytes") == client.metric("running_requests") == 0)
        self.assertIn("wvd", client.on("wvd", noise(1000)))

    def test_a_client_that_never_reads_is_refused_before_others_are(self):
        self.serve("--no-log", "--workers", "1")
        client = self.connect()
        unread = self.connect(kind=zmq.DEALER, rcvhwm=1)
        for _ in range(40):
            unread.send("wvd", noise(66_000).tobytes(), binary=True, params={"num_time_points": 66_000})
        self.wait_until(
            lambda: client.metric('requests_total{command="wvd"') + client.metric('requests_total{command="none"') == 40
        )
        self.assertLess(client.metric("held_bytes"), 600 << 20)
        self.assertIn("psd", client.on("psd", noise(2000)))
        while "error" not in (reply := unread.receive()):
            continue
        self.assertRegex(reply["error"], "^Busy: this connection has .* unread")

    def test_a_log_that_nobody_reads_holds_nothing_up(self):
        self.serve()
        client = self.connect()
        for _ in range(600):
            client.ask("x" * 200)
        self.assertEqual(client.ask("stats")["requests_failed"], 600)

    def test_servers_share_the_work_behind_a_broker(self):
        front, back = self.context.socket(zmq.ROUTER), self.context.socket(zmq.DEALER)
        control, steering = self.context.socket(zmq.PAIR), self.context.socket(zmq.PAIR)
        control.bind("inproc://control")
        steering.connect("inproc://control")
        front.bind(ANY_PORT)
        back.bind(ANY_PORT)
        self.serve(where=("--connect", back.last_endpoint.decode()))
        self.serve()
        back.connect(self.address)
        client, direct = self.connect(front.last_endpoint.decode()), self.connect()
        broker = threading.Thread(target=zmq.proxy_steerable, args=(front, back, None, control))
        broker.start()
        self.addCleanup(
            lambda: (
                steering.send(b"TERMINATE"),
                broker.join(),
                front.close(),
                back.close(),
                control.close(),
                steering.close(),
            )
        )

        answered = []

        def both_have_answered():
            answered.append(client.ask("psd", tone(0.25, 2048).tobytes(), binary=True)["psd"].argmax())
            return 0 < direct.metric('requests_total{command="psd"') < len(answered)

        self.wait_until(both_have_answered)
        self.assertEqual(set(answered), {768})

    def test_curve_admits_only_the_listed_clients(self):
        server_key = self.warpglass("signal", "serve", "--new-key", "server").stdout.strip().encode()
        self.assertEqual(zmq.auth.load_certificate(self.folder / "server.key")[0], server_key)
        self.assertEqual(stat.S_IMODE((self.folder / "server.key_secret").stat().st_mode), 0o600)
        self.assertIn("exists", self.warpglass("signal", "serve", "--new-key", "server", status=2).stderr)
        (self.folder / "clients").mkdir()
        known = zmq.auth.load_certificate(zmq.auth.create_certificates(self.folder / "clients", "known")[1])
        self.serve("--key", "server.key_secret", "--clients", "clients")

        def holding(keys):
            return self.connect(curve_serverkey=server_key, curve_publickey=keys[0], curve_secretkey=keys[1])

        strangers = [holding(zmq.curve_keypair()), self.connect()]
        for stranger in strangers:
            stranger.send("cleanup")
        client = holding(known)
        self.wait_until(lambda: client.metric("denied_clients_total") >= 1)
        self.assertFalse(any(stranger.socket.poll(100) for stranger in strangers))
        self.assertEqual(client.metric('requests_total{command="cleanup"'), 0)

    def test_curve_to_a_broker(self):
        for name in ("broker", "server"):
            self.warpglass("signal", "serve", "--new-key", name)
        back = self.context.socket(zmq.DEALER)
        self.addCleanup(back.close)
        back.curve_publickey, back.curve_secretkey = zmq.auth.load_certificate(self.folder / "broker.key_secret")
        back.curve_server, back.rcvtimeo, back.sndtimeo = True, 60_000, 60_000
        back.bind(ANY_PORT)
        self.serve(
            "--key", "server.key_secret", "--broker-key", "broker.key", where=("--connect", back.last_endpoint.decode())
        )
        back.send_multipart([b"client", b"", b'{"command": "ping"}'])
        self.assertEqual(back.recv_multipart()[:2], [b"client", b""])

    def test_counters_for_prometheus(self):
        url = self.serve("--metrics-port", "0").stdout.readline().strip()
        client = self.connect()
        client.on("psd", noise(2000))
        client.ask("psd")
        client.ask('made"up')
        page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read().decode()
        for line in (
            'requests_total{command="psd",outcome="success"} 1',
            'requests_total{command="none",outcome="failed"} 1',
            'request_duration_seconds_bucket{command="psd",le="+Inf"} 2',
            "samples_total 2000",
        ):
            self.assertIn(f"\nwarpglass_signal_{line}\n", page)

    def test_an_address_that_is_taken_is_left_alone(self):
        (self.folder / "notes").write_text("mine")
        self.serve()
        taken = [self.address, "ipc://notes"]
        self.serve(where=("--address", f"ipc://{self.folder}/socket"))
        for address in (*taken, self.address):
            self.assertRegex(
                self.warpglass("signal", "serve", "--address", address, status=2).stderr, "in use|not a socket"
            )
        self.assertEqual((self.folder / "notes").read_text(), "mine")
        self.assertEqual(self.connect().ask("ping")["status"], "ok")
