"""`warpglass chart` on files."""

import gzip
import json
import struct

from harness import DATA, PYTHON, ROOT, WARPGLASS, Case, needs_data, needs_modules

HEADER = "Date,Open,High,Low,Close,Volume\n"
JANUARY = HEADER + "".join(f"2024-01-{day:02},{day},{day + 2},{day - 1},{day + 1},{10 * day}\n" for day in range(1, 32))


def write(case, name, text=JANUARY):
    (case.folder / name).parent.mkdir(exist_ok=True)
    (case.folder / name).write_text(text)
    return name


def candles(case, *words):
    return json.loads(case.warpglass("chart", "--json", *words).stdout)["candles"]


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


class Tables(Case):
    def test_a_table_becomes_a_picture_of_its_name(self):
        self.assertIn("Saved a.webp (31 candles)", self.warpglass("chart", write(self, "in/a.csv")).stderr)
        self.assertEqual((self.folder / "a.webp").read_bytes()[8:12], b"WEBP")
        self.warpglass("chart", "in/a.csv", "-o", "b.PNG", "--size", "400x300", "--ratio", 2)
        self.assertEqual(struct.unpack("!II", (self.folder / "b.PNG").read_bytes()[16:24]), (800, 600))

    def test_each_flag_changes_the_picture(self):
        flags = ["", "--theme light", "--title T", "-i sma:5", "-i ema:5,vwap -i bb:5", "--no-volume", "--last 9"]
        flags += ["--to 2024-01-20", "--interval 1w", "--utc-offset -5", "--format png", "--interval 1mo"]
        pictures = set()
        for words in flags:
            with (self.folder / "out").open("wb") as out:
                self.warpglass("chart", write(self, "a.csv"), "-o", "-", *words.split(), stdout=out)
            pictures.add((self.folder / "out").read_bytes())
        self.assertEqual(len(pictures), len(flags))

    def test_json_lists_the_candles_and_the_faults(self):
        text = "Date,Close\n2024-03-11 00:00:00-04:00,2.5\n2024-03-09,x\n2024-03-08 00:00:00-05:00,2\n"
        output = self.finish(self.start(WARPGLASS, "chart", "-", "--json"), text=text)
        document = json.loads(output.stdout)
        flat = {"open": 2, "high": 2, "low": 2, "close": 2, "volume": None}
        self.assertEqual(document["candles"][0], {"time": "2024-03-08T00:00:00-05:00", **flat})
        self.assertEqual(document["candles"][1]["time"], "2024-03-11T00:00:00-04:00")
        self.assertEqual([(each["kind"], each["lines"]) for each in document["warnings"]], [("bad", [3])])
        self.assertRegex(output.stderr, r'warning: .*line 3 \(the close is "x"\)')
        self.assertEqual(files_in(self.folder), [])

    def test_ranges_and_intervals(self):
        (self.folder / "a.csv.gz").write_bytes(gzip.compress(JANUARY.encode()))
        chosen = candles(self, "a.csv.gz", "--from", "2024-01-10", "--to", "2024-01-12")
        self.assertEqual([candle["open"] for candle in chosen], [10, 11, 12])
        self.assertEqual(
            [candle["open"] for candle in candles(self, "a.csv.gz", "--to", "2024-01", "--last", 2)], [30, 31]
        )
        week = {"time": "2024-01-08T00:00:00Z", "open": 8, "high": 16, "low": 7, "close": 15, "volume": 770}
        self.assertEqual(candles(self, "a.csv.gz", "--interval", "1w")[1], week)
        self.assertIn("from 2024-01-01", self.warpglass("chart", "a.csv.gz", "--from", "2025", status=2).stderr)

    def test_months_and_years_follow_the_calendar(self):
        write(
            self,
            "a.csv",
            "Date,Close\n1969-11-30,1\n2023-12-31,2\n2024-01-01,3\n2024-02-29,5\n2024-03-31,4\n2024-04-01,6\n",
        )
        quarters = candles(self, "a.csv", "--interval", "3mo")
        self.assertEqual(
            [each["time"][:10] for each in quarters], ["1969-10-01", "2023-10-01", "2024-01-01", "2024-04-01"]
        )
        self.assertEqual([quarters[2][key] for key in ("open", "high", "low", "close")], [3, 5, 3, 4])
        self.assertEqual([each["close"] for each in candles(self, "a.csv", "--interval", "1y")], [1, 2, 6])
        self.assertIn("1mo for a month", self.warpglass("chart", "a.csv", "--interval", "1M", status=2).stderr)
        self.assertIn("further apart", self.warpglass("chart", "a.csv", "--interval", "1h").stderr)

    def test_prices_that_an_axis_cannot_show_are_named(self):
        write(self, "a.csv")
        self.assertIn("price of 0", self.warpglass("chart", "a.csv", "--log", status=2).stderr)
        for words in (["-o", "plain.png"], ["-o", "log.png", "--log"]):
            self.warpglass("chart", "a.csv", "--last", 30, *words)
        self.assertNotEqual((self.folder / "plain.png").read_bytes(), (self.folder / "log.png").read_bytes())
        write(self, "a.csv", "Date,Close\n2024-01-01,1e301\n2024-01-02,2e301\n")
        self.assertIn("beyond 1e+300", self.warpglass("chart", "a.csv").stderr)

    def test_ambiguous_dates_name_the_flag_that_settles_them(self):
        write(self, "a.csv", "Date,Close\n01/02/2024,1\n01/03/2024,2\n")
        self.assertIn("--date-order dmy", self.warpglass("chart", "a.csv", status=2).stderr)
        self.assertEqual(candles(self, "a.csv", "--date-order", "dmy")[1]["time"], "2024-03-01T00:00:00Z")

    def test_many_files_keep_apart_and_a_bad_one_stops_no_other(self):
        names = [write(self, name) for name in ("x/a.csv", "y/a.csv", "b.csv", "B.txt")] + [write(self, "bad.csv", "")]
        output = self.warpglass("chart", *names, "-o", "out/charts", "--json", status=2)
        self.assertEqual(files_in(self.folder / "out/charts"), ["B-2.webp", "b.webp", "x-a.webp", "y-a.webp"])
        charts = json.loads(output.stdout)["charts"]
        self.assertEqual(
            [(chart["file"], len(chart["candles"])) for chart in charts],
            [*zip(names, [31, 31, 31, 31, 0], strict=True)],
        )
        self.assertEqual((charts[4]["error"], charts[4]["image"]), ("bad.csv: it is empty", None))
        self.assertIn("a folder", self.warpglass("chart", *names, "-o", "one.png", status=2).stderr)
        self.warpglass("chart", "x", "-o", "x", "--format", "png")
        self.assertEqual(files_in(self.folder / "x"), ["a.csv", "a.png"])

    def test_it_replaces_only_images_that_are_no_inputs(self):
        write(self, "table.png")
        (self.folder / "link.png").symlink_to("table.png")
        for output in ("table.png", "link.png"):
            self.assertIn("one of the inputs", self.warpglass("chart", "table.png", "-o", output, status=2).stderr)
        self.assertIn("left alone", self.warpglass("chart", write(self, "a.csv"), "-o", "table.png", status=2).stderr)
        self.warpglass("chart", "table.png", "--format", "png")
        self.assertEqual((self.folder / "table.png").read_text(), JANUARY)
        self.warpglass("chart", "a.csv", "-o", "table-2.png")

    def test_odd_prices_give_a_picture_and_odd_flags_an_error(self):
        for prices in ((), (5,), (5, 5, 5), (-37.6, 10), (1e-12, 2e-12), (1e300, 3e300), (0, 0)):
            rows = "".join(f"2024-01-{day + 1:02},{price}\n" for day, price in enumerate(prices))
            read = candles(self, write(self, "a.csv", "Date,Close\n" + rows), "-o", "a.png")
            self.assertEqual(tuple(candle["close"] for candle in read), prices)
        for words, cause in (
            ("--size 100000x100000", "--size"),
            ("--size 8000x600 --ratio 2", "too large"),
            ("-i rsi", "--indicator"),
            ("--theme ligt", "did you mean light"),
            ("b.png", "put -o before it"),
            ("-o a.jpg", "cannot tell the format"),
            ("-o missing/a.png", "no folder missing"),
            ("--series power_watts", "for recordings"),
            ("--device cuda", "(?i)cuda|gpu"),
        ):
            self.assertRegex(self.warpglass("chart", "a.csv", *words.split(), status=2).stderr, cause)


class Recordings(Case):
    def test_its_series_are_drawn(self):
        self.warpglass("record", "--duration", "1s", "-o", "run.warp")
        pictures = set()
        for words in ((), ("--series", "power_watts"), ("--series", "power_watts", "--from", "500ms")):
            self.warpglass("chart", "run.warp", *words)
            pictures.add((self.folder / "run.webp").read_bytes())
        self.assertEqual(len(pictures), 3)
        self.assertIn("power_watts", self.warpglass("chart", "run.warp", "--series", "power_wats", status=2).stderr)


@needs_data
@needs_modules("pandas")
class PublicTables(Case):
    def test_each_reads_as_pandas_reads_it_when_told_how(self):
        self.finish(self.start(PYTHON, ROOT / "tests/programs/public_prices.py", WARPGLASS, DATA / "public/prices"))


@needs_modules("pandas", "PIL")
class Python(Case):
    def test_the_package(self):
        package = {"PYTHONPATH": str(WARPGLASS.parents[1] / "lib/warpglass/python"), "WARPGLASS": str(WARPGLASS)}
        self.finish(self.start(PYTHON, "-B", ROOT / "tests/programs/python_charts.py", env=package))
