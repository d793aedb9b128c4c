"""`warpglass signal` on files as people have them."""

import gzip
import importlib.util
import io
import json
import lzma
import os
import subprocess
import sys
import tarfile
import unittest
import wave
import zipfile
from pathlib import Path

from harness import DATA, PYTHON, ROOT, needs_data, needs_modules
from signal_case import SignalCase

needs_numpy = needs_modules("numpy")
if importlib.util.find_spec("numpy"):
    import numpy as np

    sys.path.append(str(ROOT / "bench"))
    from radio_captures import CAPTURES, strongest
    from radio_signals import CLASSES, analogue, flicker, fsk, generate, linear, noise
elif PYTHON.exists() and Path(sys.executable).resolve() != PYTHON.resolve():
    # The signals are made in this process, so the tests start again in the Python that has NumPy.
    os.execv(PYTHON, [PYTHON, "-B", "-m", "unittest", *sys.argv[1:]])

ONNX_RUNTIME = PYTHON.parents[1] / "lib/libonnxruntime.so"
# Scores the mean fourth power of I and Q against a constant: 0.75 for a steady envelope, and more for others.
MAKE_MODEL = """
import sys, onnx, onnx.parser
model = onnx.parser.parse_model('''<ir_version: 8, opset_import: ["" : 13]>
kurtosis (float[batch, 2, 512] iq) => (float[batch, 2] scores) {
  squares = Mul(iq, iq)
  fourths = Mul(squares, squares)
  mean = ReduceMean<axes = [1, 2]>(fourths)
  flat = Flatten(mean)
  limit = Constant<value = float[1, 1] {0.5}>()
  scores = Concat<axis = 1>(limit, flat)
}''')
if sys.argv[2:]:
    onnx.helper.set_model_props(model, {"labels": sys.argv[2]})
onnx.save(model, sys.argv[1])
"""


def tone(frequency, count=20000):
    return np.exp(2j * np.pi * frequency * np.arange(count))


@needs_numpy
class Transforms(SignalCase):
    def test_a_tone_is_where_the_name_and_the_range_put_it(self):
        name = self.save(np.concatenate([tone(0.125), 2 * tone(-0.25)]), "g1_433.92M_1000k.cf32")
        result = self.json_of("psd", name, "--start", "20ms", "--scaling", "spectrum", "-o", "psd.npy")
        self.assertEqual((result["tuning_hz"], result["peaks"][0]["frequency_hz"]), (433.92e6, -250e3))
        self.assertAlmostEqual(np.load(self.folder / "psd.npy").max(), 4, places=4)
        for command, key in (("spectrogram", "power"), ("wvd", "density"), ("cwd", "density")):
            result = self.json_of(command, name, "--length", "4096", "--rows", "3", "-o", "plane.npy")
            plane = np.load(self.folder / "plane.npy")
            np.testing.assert_allclose(plane, result[key], rtol=1e-6, atol=1e-30)
            self.assertEqual(result["frequency_hz"][plane[1].argmax()], 125e3, command)

    def test_text_gives_radio_frequencies_and_takes_scipys_names(self):
        name = self.save(tone(0.125), "g1_433.92M_1000k.cf32")
        self.assertRegex(self.warpglass("signal", "psd", name).stdout, r"125 kHz .* at 434.045 MHz")
        self.assertEqual(self.json_of("psd", name, "--window", "hanning"), self.json_of("psd", name))

    def test_statistics_are_those_of_the_constellation(self):
        signal = linear("bpsk", np.random.default_rng(1), 1000, 8)
        cycle = self.json_of("fam", self.save(signal.samples), "--fft-size", "64", "--rows", "9")["peaks"]
        self.assertTrue(any(abs(peak["cycle_hz"] - 0.125) < 1e-3 for peak in cycle), cycle)
        name = self.save(1j ** np.arange(4000))
        self.assertAlmostEqual(self.json_of("cumulants", name)["normalised"]["c63"][0], 4, places=3)
        self.assertEqual(len(self.json_of("dna", name, "--regions", "5")["features"]), 45)

    def test_each_command_draws_a_picture(self):
        name = self.save(generate("qpsk", 15, 0, symbols=500).samples)
        for command in ("scan", "psd", "spectrogram", "wvd", "cwd", "fam", "dna", "cumulants"):
            self.warpglass("signal", command, name, "--rate", "1M", "-o", "a.png", "--size", "900x400")
            self.assertEqual((self.folder / "a.png").read_bytes()[12:24], b"IHDR\0\0\x03\x84\0\0\x01\x90", command)

    def test_a_recordings_series_has_its_spectrum(self):
        events = [
            {
                "ph": "C",
                "name": "load",
                "pid": 1,
                "ts": 20_000 * at,
                "args": {"watts": 400 + 100 * np.sin(at * np.pi / 8)},
            }
            for at in range(1024)
        ]
        (self.folder / "trace.json").write_text(json.dumps({"traceEvents": events}))
        self.warpglass("export", "trace.json", "-o", "run.warp")
        self.assertIn("--series", self.refusal("psd", "run.warp"))
        series = self.refusal("psd", "run.warp", "--series", "nothing").split()[-1]
        peak = self.json_of("psd", "run.warp", "--series", series, "--scaling", "spectrum")["peaks"][0]
        self.assertEqual(peak["frequency_hz"], 3.125)
        self.assertAlmostEqual(peak["power"], 100**2 / 2, delta=1)

    def test_bad_input_is_named_and_nothing_is_overwritten(self):
        samples = tone(0.1)
        samples[777] = np.nan
        for command in ("scan", "psd", "cumulants"):
            self.assertIn("777", self.refusal(command, self.save(samples)))
        self.assertIn("samples", self.refusal("psd", self.save(tone(0.1, 100))))
        name = self.save(tone(0.1))
        self.assertIn("sample rate is unknown", self.warpglass("signal", "psd", name).stderr)
        self.assertIn("--rate", self.refusal("psd", name, "--start", "1s"))
        (self.folder / "notes.json").write_text("mine")
        self.assertIn("--force", self.refusal("psd", name, "-o", "notes.json"))
        self.assertEqual((self.folder / "notes.json").read_text(), "mine")

    def test_archives_of_each_kind_give_the_member_and_no_more(self):
        meta = json.dumps({"global": {"core:datatype": "cf32_le", "core:sample_rate": 8}}).encode()
        folder = "deep/" * 30
        files = {f"{folder}{name}.sigmf-{end}": meta if end == "meta" else tone(frequency, 1500).astype("c8").tobytes()
                 for name, frequency in (("one", 0.125), ("two.2", 0.25)) for end in ("data", "meta")}  # fmt: skip
        with zipfile.ZipFile(self.folder / "a.sigmf.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        for name, kind in (("gnu.sigmf", tarfile.GNU_FORMAT), ("a.sigmf", tarfile.PAX_FORMAT)):
            with tarfile.open(self.folder / name, "w", format=kind) as archive:
                for path, content in files.items():
                    member = tarfile.TarInfo(path)
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
        (self.folder / "a.sigmf.gz").write_bytes(gzip.compress((self.folder / "a.sigmf").read_bytes()))
        (self.folder / "a.sigmf.xz").write_bytes(lzma.compress((self.folder / "a.sigmf").read_bytes()))
        for name in ("a.sigmf", "gnu.sigmf", "a.sigmf.gz", "a.sigmf.xz", "a.sigmf.zip"):
            for flags, frequency in (((), 1), (("--recording", "two.2"), 2)):
                result = self.json_of("psd", name, *flags)
                self.assertEqual((result["samples"], result["peaks"][0]["frequency_hz"]), (1500, frequency), name)


@needs_numpy
class Scan(SignalCase):
    def test_each_class_is_found_measured_and_named(self):
        for modulation in CLASSES:
            signal = generate(modulation, 18, 2, symbols=2000)
            with self.subTest(modulation, recipe=signal.recipe):
                (burst,) = self.bursts(signal.samples)
                self.assertEqual(burst["modulation"], modulation)
                self.assertAlmostEqual(burst["start"], signal.start, delta=signal.count / 50)
                self.assertAlmostEqual(burst["count"], signal.count, delta=signal.count / 50)
                self.assertAlmostEqual(burst["center_hz"], signal.center, delta=burst["bandwidth_hz"] / 8)
                rate = signal.symbol_rate or 0
                self.assertAlmostEqual(burst["symbol_rate_hz"] or 0, rate, delta=rate / 200)

    def test_noise_of_any_colour_has_no_bursts(self):
        white = noise(np.random.default_rng(3), 100_000)
        filtered = np.fft.ifft(np.fft.fft(white) * (np.abs(np.fft.fftfreq(len(white))) < 0.1))
        for samples in (white, white[:300], filtered, np.round(2 * white) - 0.6 - 0.6j, 0 * white):
            self.assertEqual(self.bursts(samples), [])

    def test_flicker_noise_is_no_burst_and_a_signal_at_0_hz_is_no_flicker(self):
        for seed in (1, 2, 8, 11, 18):
            self.assertEqual(self.bursts(flicker(seed)), [], seed)
        random = np.random.default_rng(8)
        samples = flicker(20)
        samples[10_000:30_000] += 30 * analogue("fm", random, 20_000, 10).samples
        burst = strongest(self.bursts(samples))
        self.assertEqual(burst["modulation"], "fm")
        self.assertAlmostEqual(burst["start"], 10_000, delta=100)

    def test_a_wander_is_neither_a_carrier_nor_psk_and_real_ones_at_0_hz_are_found(self):
        for seed in (20002, 20037, 20053, 20121):
            self.assertEqual(self.bursts(flicker(seed)), [], seed)
        random = np.random.default_rng(8)
        samples = noise(random, 60_000)
        samples[5000:9000] += 3
        samples[20_000:52_000] += 4 * linear("bpsk", random, 4100, 8).samples[:32_000]
        self.assertEqual([burst["modulation"] for burst in self.bursts(samples)], ["cw", "bpsk"])

    def test_packets_of_pulses_a_sample_long_are_each_a_burst(self):
        random = np.random.default_rng(7)
        samples = noise(random, 60_000)
        starts = range(1000, 59_000, 2900)
        for start in starts:
            bits = random.integers(2, size=112)
            chips = np.convolve(np.column_stack([bits, 1 - bits]).ravel(), [0.85, 0.15])
            samples[start : start + 225] += 20 * chips * tone(-0.03, 225)
        bursts = self.bursts(samples)
        np.testing.assert_allclose([burst["start"] for burst in bursts], starts, atol=16)
        self.assertEqual({(burst["modulation"], round(burst["symbol_rate_hz"], 2)) for burst in bursts}, {("ask", 0.5)})

    def test_noise_lowers_the_confidence_of_a_wrong_class(self):
        for case in (("8psk", 0, 102), ("8psk", 5, 100), ("am", 0, 101)):
            self.assertLess(strongest(self.bursts(generate(*case).samples))["confidence"], 0.6, case)
        for case in (("qpsk", 5, 100), ("am", 5, 100)):
            self.assertEqual(strongest(self.bursts(generate(*case).samples))["modulation"], case[0])

    def test_signals_that_share_the_time_are_apart_and_one_across_blocks_is_whole(self):
        random = np.random.default_rng(4)
        samples = noise(random, 2_400_000)
        samples[1_000_000:1_400_000] += 2 * fsk(random, 4000, 100).samples * tone(0.2, 400_000)
        samples[1_100_000:1_140_000] += 3 * np.repeat(1j ** random.integers(4, size=1000), 40) * tone(-0.2, 40_000)
        first, second = self.bursts(samples)
        self.assertEqual((first["modulation"], second["modulation"]), ("fsk", "qpsk"))
        self.assertAlmostEqual(first["count"], 400_000, delta=1000)
        self.assertAlmostEqual(second["snr_db"], 10 * np.log10(9 / second["bandwidth_hz"]), delta=1)

    def test_a_packet_in_an_fm_receivers_audio_is_quieter_than_the_hiss(self):
        random = np.random.default_rng(5)
        received = noise(random, 96_000)
        steps = np.repeat(random.choice([-1, 1], 1000), 10)
        received[40_000:50_000] += 8 * np.exp(1j * np.cumsum(steps * np.pi / 20))
        audio = np.convolve(np.angle(received[1:] * received[:-1].conj()), np.hanning(7), "same")
        with wave.open(str(self.folder / "pass.wav"), "wb") as file:
            file.setparams((1, 2, 48000, 0, "NONE", ""))
            file.writeframes((audio * 3000).astype("<i2").tobytes())
        (burst,) = self.json_of("scan", "pass.wav")["bursts"]
        self.assertAlmostEqual(burst["symbol_rate_hz"], 4800, delta=5)
        self.assertAlmostEqual(burst["start"], 40_000, delta=200)

    def test_annotations_are_written_once_at_radio_frequencies(self):
        signal = generate("bpsk", 15, 1, symbols=1000)
        name = self.save(signal.samples, "g1_868M_1000k.cf32")
        for added in ("1 annotation ", "0 annotations"):
            self.assertIn(added, self.warpglass("signal", "scan", name, "--annotate").stderr)
        (annotation,) = self.json_of("info", "g1_868M_1000k.sigmf-meta")["annotations"]
        self.assertEqual(annotation["label"], "bpsk")
        self.assertAlmostEqual(
            (annotation["lower_hz"] + annotation["upper_hz"]) / 2, 868e6 + signal.center * 1e6, delta=100
        )

    @needs_modules("onnx")
    @unittest.skipUnless(ONNX_RUNTIME.exists(), "ONNX Runtime is not here")
    def test_a_users_model_names_the_bursts(self):
        runtime = {"WARPGLASS_ONNXRUNTIME": str(ONNX_RUNTIME)}
        for words in (["model.onnx", "FM, Many carriers"], ["unnamed.onnx"]):
            subprocess.run([PYTHON, "-c", MAKE_MODEL, *words], cwd=self.folder, check=True)
        for modulation, expected in (("fsk", ("fm", "FM")), ("ofdm", ("unknown", "Many carriers"))):
            name = self.save(generate(modulation, 25, 1, symbols=1000).samples)
            burst = strongest(self.json_of("scan", name, "--model", "model.onnx", env=runtime)["bursts"])
            self.assertEqual((burst["modulation"], burst["model_label"]), expected)
        self.assertIn("2 scores for 12 classes", self.refusal("scan", name, "--model", "unnamed.onnx", env=runtime))
        self.assertIn(name, self.refusal("scan", name, "--model", name, env=runtime))
        self.assertIn(
            "conda-forge", self.refusal("scan", name, "--model", "model.onnx", env={"WARPGLASS_ONNXRUNTIME": "none"})
        )

    @needs_data
    def test_real_captures_have_their_known_rates_and_classes(self):
        for known in CAPTURES:
            with self.subTest(known.pattern):
                burst = strongest(self.json_of("scan", known.path(DATA), *known.flags)["bursts"])
                self.assertTrue(known.fits(burst), burst)
