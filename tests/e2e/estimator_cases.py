"""`signal lasso`, `ica` and `locate`, as commands and as service calls. test_signal_service.py runs these."""

import gzip
import json

import numpy as np
from scipy import optimize
from service_client import ServiceCase, decimals, noise, psk, strict_json

LIGHT = 299_792_458


class EstimatorCase(ServiceCase):
    def result(self, *words, **options):
        return strict_json(self.warpglass("signal", *words, "--json", **options).stdout)

    def refusal(self, *words):
        return self.warpglass("signal", *words, status=2).stderr


def joined(result, name):
    return np.array(result[f"{name}_real"]) + 1j * np.array(result.get(f"{name}_imag", 0))


class Lasso(EstimatorCase):
    def test_finds_a_sparse_vector_by_command_and_by_service(self):
        a, x = noise(60, 200), np.zeros(200, complex)
        x[[3, 50, 199]] = [1j, -2, 1 + 1j]
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "y.npy", a @ x)
        text = self.warpglass("signal", "lasso", "a.npy", "y.npy", "--lambda", "0.1", "-o", "x.npy").stdout
        self.assertRegex(text, r"(?s)^3 of 200 coefficients.*\n +50 +-1\.99")
        self.assert_close(np.load(self.folder / "x.npy"), x, 0.01)
        found = joined(self.result("lasso", "a.npy", "y.npy", "--lambda", "0.1"), "x")
        self.serve()
        client, y = self.connect(), decimals(a @ x, "y") | {"params": {"lambda": 0.1}}
        self.assert_close(joined(client.ask("lasso", **decimals(a, "a"), **y), "x"), found, 1e-6)
        self.assert_close(client.ask("lasso", a.tobytes(), a={"shape": a.shape}, binary=True, **y)["x"], found, 1e-6)
        self.assertIn("a_real[1] has 1 numbers", client.ask("lasso", a_real=[[1, 2], [3]], **y)["error"])
        self.assertIn("multiply to", client.ask("lasso", a.tobytes(), a={"shape": [7, 7]}, **y)["error"])

        self.assertFalse(self.result("lasso", "a.npy", "y.npy", "--max-iterations", "2", status=1)["converged"])
        self.assertIn("is the input", self.refusal("lasso", "a.npy", "y.npy", "-o", "./y.npy"))

    def test_reads_a_matrix_however_it_was_saved(self):
        a = np.array([[1.5, -2, 0.25], [4, 5, -6]])
        (self.folder / "y").write_text("1\n2\n")
        saved = {
            f"{index}.npy": each
            for index, each in enumerate((a, np.asfortranarray(a), a.astype(">f4"), a.astype(">c16")))
        }
        for name, each in saved.items():
            np.save(self.folder / name, each)
        np.savetxt(self.folder / "spaces", a, header="made by NumPy")
        np.savetxt(self.folder / "complex", a.astype(complex))
        (self.folder / "zipped").write_bytes(gzip.compress((self.folder / "0.npy").read_bytes()))
        texts = {
            "excel": "\ufeffa;b;c\r\n1,5;-2;0,25\r\n4;5;-6\r\n;;\r\n",
            "pandas": ",0,1,2\n0,1.5,-2,0.25\n1,4,5,-6\n",
            "matlab": "1.5+0i,-2+0i,0.25-0i\n4,+5,-6",
            "tabs": "1.5\t-2\t2.5E-01\n\n4\t5\t-6\n",
        }
        for name, text in texts.items():
            (self.folder / name).write_text(text)
        expected = joined(self.result("lasso", "0.npy", "y", "--tolerance", "1e-14"), "x")
        for name in (*saved, *texts, "spaces", "complex", "zipped"):
            self.assert_close(joined(self.result("lasso", name, "y", "--tolerance", "1e-14"), "x"), expected, 1e-5)

    def test_names_what_is_wrong_with_a_matrix(self):
        np.save(self.folder / "cube.npy", np.zeros((2, 2, 2)))
        np.save(self.folder / "words.npy", np.array(["a"]))
        np.save(self.folder / "whole.npy", np.zeros((20, 20)))
        np.savez(self.folder / "both.npz", np.zeros(2))
        whole = (self.folder / "whole.npy").read_bytes()
        files = {
            "cut": whole[:-9],
            "stub": whole[:20],
            "huge": whole.replace(b"(20, 20), }     ", b"(99999,99999), }"),
            "empty": b"",
        }
        files |= {
            "ragged": b"1,2\n3\n",
            "typo": b"1,2\n3,x4\n",
            "nan": b"1,2\n3,nan\n",
            "counted": b"0,1\n0.5,2\n",
            "y": b"1,2",
        }
        files |= {"brackets": b"1,2\n3,(4)\n", "division": b"1,2\n#DIV/0!,4\n"}
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        expected = {
            "cube.npy": "3 dimensions",
            "words.npy": "not a number",
            "both.npz": "zip archive",
            "cut": "398 of its 400",
        }
        expected |= {
            "stub": "header",
            "huge": "limit",
            "empty": "no row",
            "ragged": "row 2 has 1",
            "typo": 'row 2, column 2 is "x4"',
        }
        expected |= {"nan": "A holds NaN at row 1, column 1", "counted": "may be a header", "absent": "No such file"}
        expected |= {"brackets": 'is "(4)"', "division": 'is "#DIV/0!"'}
        for name, words in expected.items():
            self.assertIn(words, self.refusal("lasso", name, "y"))


class Ica(EstimatorCase):
    def assert_separated(self, found, sources):
        matches = np.abs(found @ sources.conj().T) / sources.shape[1]
        np.testing.assert_allclose(np.sort(matches, axis=0), [[0] * 3, [0] * 3, [1] * 3], atol=0.04)

    def test_separates_matrices_captures_and_requests(self):
        sources = np.array([psk(order, 10_000, seed) for seed, order in enumerate((2, 2, 4))])
        mixtures = (noise(4, 3) @ sources).astype(np.complex64)
        np.save(self.folder / "wide.npy", mixtures)
        np.save(self.folder / "tall.npy", mixtures.T)
        for index, row in enumerate(mixtures):
            row.tofile(self.folder / f"antenna{index}.cf32")
        mixtures.T.tofile(self.folder / "array.sigmf-data")
        described = {"core:datatype": "cf32_le", "core:version": "1.0.0", "core:num_channels": 4}
        (self.folder / "array.sigmf-meta").write_text(
            json.dumps({"global": described, "captures": [], "annotations": []})
        )
        for files in (["wide.npy"], ["tall.npy"], [f"antenna{index}.cf32" for index in range(4)], ["array.sigmf-meta"]):
            result = self.result("ica", *files, "--sources", "3", "-o", "sources.npy")
            found = np.load(self.folder / "sources.npy")
            self.assert_separated(found, sources)
            self.assert_close(joined(result, "unmixing") @ (mixtures - joined(result, "means")[:, None]), found)
        self.assertIn("Separated 3 sources", self.warpglass("signal", "ica", "wide.npy", "--sources", "3").stdout)
        self.assertIn("only 3 independent signals", self.refusal("ica", "wide.npy"))

        self.serve("--root", ".")
        client, three = self.connect(), {"params": {"sources": 3}}
        self.assert_separated(joined(client.ask("ica", **decimals(mixtures), **three), "sources"), sources)
        self.assert_separated(
            client.ask("ica", mixtures.tobytes(), iq={"shape": [4, 10_000]}, binary=True, **three)["sources"], sources
        )
        self.assert_separated(client.ask("ica", capture="array.sigmf-meta", binary=True, **three)["sources"], sources)

    def test_says_when_it_fails(self):
        np.save(self.folder / "noise.npy", noise(4, 2000))
        self.assertFalse(self.result("ica", "noise.npy", "--max-iterations", "3", status=1)["converged"])


class Locate(EstimatorCase):
    PLACES = np.array([[0, 0], [1000, 100], [900, 1200], [-200, 800]])
    RANGE_SIGMAS = np.array([2, 5, 3, 8])

    def models(self, point):
        """Ranges, bearings, and powers with the reference power as a third unknown."""
        east, north = (point[:2] - self.PLACES).T
        return np.hypot(east, north), np.arctan2(east, north), point[2] - 30 * np.log10(np.hypot(east, north))

    def test_agrees_with_differences_and_their_full_covariance(self):
        truth, errors = np.array([1300, 500, -5]), np.random.default_rng(3).standard_normal((3, 4))
        ranges, bearings, powers = self.models(truth) + errors * [self.RANGE_SIGMAS, [0.01] * 4, [0.5] * 4]
        root = np.linalg.cholesky(np.diag(self.RANGE_SIGMAS[1:] ** 2) + self.RANGE_SIGMAS[0] ** 2)

        def whitened(point):
            late, turned, louder = np.array([ranges, bearings, powers]) - self.models(point)
            return np.concatenate([np.linalg.solve(root, late[1:] - late[0]), turned / 0.01, louder / 0.5])

        best = optimize.least_squares(whitened, truth, jac="3-point", xtol=1e-14, ftol=1e-14)
        bound = np.linalg.inv(best.jac.T @ best.jac)
        sensors = [
            {"name": f"S{at}", "east_m": int(east), "north_m": int(north), "arrival_s": ranges[at] / LIGHT}
            | {"arrival_sigma_s": self.RANGE_SIGMAS[at] / LIGHT, "bearing_deg": np.degrees(bearings[at]) % 360}
            | {"bearing_sigma_deg": np.degrees(0.01), "power_db": powers[at], "power_sigma_db": 0.5}
            for at, (east, north) in enumerate(self.PLACES)
        ]
        (self.folder / "s.json").write_text(json.dumps({"sensors": sensors}))
        rows = [sensors[0].keys(), *(sensor.values() for sensor in sensors)]
        (self.folder / "s.csv").write_text("\n".join(";".join(map(str, row)) for row in rows).replace(".", ","))
        self.serve()
        results = [self.result("locate", name, "--path-loss-exponent", "3") for name in ("s.json", "s.csv")]
        for result in (*results, self.connect().ask("locate", sensors=sensors, params={"path_loss_exponent": 3})):
            self.assert_close([result[key] for key in ("east_m", "north_m", "reference_power_db")], best.x, 1e-7)
            self.assert_close(
                [result["covariance_m2"][key] for key in ("east_east", "east_north", "north_north")],
                bound[[0, 0, 1], [0, 1, 1]],
            )
            axes = [result["ellipse"][key] for key in ("semi_minor_m", "semi_major_m")]
            self.assert_close(axes, np.sqrt(5.991 * np.linalg.eigvalsh(bound[:2, :2])))
            self.assertAlmostEqual(result["chi_squared"], 2 * best.cost, places=5)
            self.assertEqual(
                (result["degrees_of_freedom"], result["consistent"], result["alternatives"]), (8, True, [])
            )

    def test_keeps_the_nanoseconds_of_times_since_1970(self):
        ranges = self.models(np.array([400, 300, 0]))[0]
        rows = [
            f"{e},{n},1700000000.{r / LIGHT * 1e12:012.0f},1e-9" for (e, n), r in zip(self.PLACES, ranges, strict=True)
        ]
        (self.folder / "s.csv").write_text("\n".join(["East (m),North (m),Arrival (s),Arrival sigma (s)", *rows]))
        self.assertIn(
            "The emitter is at 400.0 m east, 300.0 m north", self.warpglass("signal", "locate", "s.csv").stdout
        )

    def test_names_what_is_wrong(self):
        for text, words in (
            ("east_m,north_m,bearing_deg\n0,0,10\n9,0,20", "line 2 has no bearing_sigma_deg"),
            ("east_m,north_m,bearing\n0,0,10", "bearing is not a field"),
            ("east_m,north_m\n0,0\n1 km,0", 'line 3: east_m is "1 km"'),
            ("x,y\n0,0", "no header with a column east_m"),
            ("east_m,north_m,bearing_deg,bearing_sigma_deg\n0,0,0,1\n9,0,0,1", "singular"),
            ("east_m,north_m,bearing_deg,bearing_sigma_deg\n0,0,0,1", "too few measurements"),
            ('[{"east_m": NaN, "north_m": 0}]', "sensor 1: east_m is"),
        ):
            (self.folder / "s").write_text(text)
            self.assertIn(words, self.refusal("locate", "s"))
