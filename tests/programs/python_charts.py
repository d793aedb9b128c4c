"""Tests of warpglass.chart, for a Python that has NumPy, pandas and Pillow. WARPGLASS names the executable."""

import copy
import datetime
import io
import os
import pickle
import subprocess
import sys
import threading
import unittest
import urllib.error
import urllib.request

import numpy as np
import pandas as pd
import warpglass
from PIL import Image
from warpglass import chart

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def prices(count=60, zone=None):
    walk = 100 + np.random.default_rng(1).integers(-8, 9, count + 1).cumsum() / 4
    start, end = walk[:-1], walk[1:]
    columns = {"Open": start, "High": np.maximum(start, end) + 1, "Low": np.minimum(start, end) - 1, "Close": end}
    index = pd.date_range("2024-02-20", periods=count, name="Date", tz=zone)
    return pd.DataFrame({**columns, "Volume": np.arange(count) + 5}, index)


class Pictures(unittest.TestCase):
    def test_every_form_of_a_table_gives_the_picture_of_the_command(self):
        table = prices()
        command = [os.environ["WARPGLASS"], "chart", "-", "-o", "-", "--title", "T", "-i", "sma:5"]
        expected = subprocess.run(command, input=table.to_csv().encode(), capture_output=True, check=True).stdout
        flat = table.reset_index()
        seconds = table.index.to_numpy().astype("datetime64[s]").astype("i8")
        forms = {
            "a DataFrame": table,
            "newest first": table[::-1],
            "a zone with summer time": prices(zone="America/New_York"),
            "a column of times": flat,
            "nullable columns": table.convert_dtypes(),
            "periods": table.to_period("D"),
            "yfinance's levels": pd.concat({"V": table}, axis=1).swaplevel(axis=1),
            "records": flat.to_dict("records"),
            "text for times": {**flat.to_dict("list"), "Date": [str(day.date()) for day in table.index]},
            "packed dates": {**flat.to_dict("list"), "Date": [int(f"{day:%Y%m%d}") for day in table.index]},
            "names in brackets": flat.rename(columns=lambda name: f"<{name.upper()}>"),
            "a structured array": flat.to_records(index=False),
            "rows with seconds": np.column_stack([seconds, table]),
            "rows with milliseconds": np.column_stack([1000 * seconds, table]).tolist(),
        }
        for name, data in forms.items():
            with self.subTest(name):
                self.assertEqual(warpglass.chart(data, title="T", subtitle="1d", indicators=["sma:5"]), expected)
        arrays = {name.lower(): table[name].to_numpy() for name in table}
        self.assertEqual(chart.candles(time=table.index.to_numpy(), **arrays), chart.candles(table))
        self.assertEqual(chart.candles(**arrays), chart.candles(table.to_numpy()))

    def test_a_log_scale_gives_the_picture_of_the_command(self):
        table = prices()
        command = [os.environ["WARPGLASS"], "chart", "-", "-o", "-", "--title", "T", "--log"]
        expected = subprocess.run(command, input=table.to_csv().encode(), capture_output=True, check=True).stdout
        self.assertEqual(chart.candles(table, title="T", subtitle="1d", y_scale="log"), expected)
        self.assertNotEqual(chart.candles(table, title="T", subtitle="1d"), expected)

    def test_a_date_and_a_time_of_day_are_one_time(self):
        table = prices().set_axis(pd.date_range("2024-02-20 09:30", periods=60, freq="min"))
        times, rest = table.index, table.reset_index(drop=True)
        for clocks in (times.strftime("%H:%M"), times.strftime("%H%M%S").astype(int), times.time, times):
            self.assertEqual(chart.candles(rest.assign(Date="2024-02-20", Time=clocks)), chart.candles(table))

    def test_masked_values_are_gaps_and_durations_are_elapsed_time(self):
        self.assertEqual(chart.lines(np.ma.masked_greater([1, 2, 9, 2, 3], 4)), chart.lines([1, 2, np.nan, 2, 3]))
        self.assertEqual(
            chart.lines([1, 2], pd.to_timedelta([500, 900], "ms")), chart.lines([1, 2], [0.5, 0.9], x_scale="elapsed")
        )

    def test_it_is_bytes_that_a_notebook_shows(self):
        picture = chart.candles(prices(), size=(300, 200), ratio=2, format="png", theme="light")
        self.assertIsInstance(picture, bytes)
        decoded = Image.open(io.BytesIO(picture)).convert("RGB")
        self.assertEqual((decoded.size, decoded.getpixel((0, 0))), ((600, 400), (255, 255, 255)))
        self.assertRegex(picture._repr_html_(), r'^<img src="data:image/png;base64,iVBOR.*" width="300"')
        self.assertEqual(picture._repr_png_(), pickle.loads(pickle.dumps(picture)))
        self.assertRaisesRegex(ValueError, "format='webp'", picture.save, "a.webp")

    def test_lines_points_and_heat_maps(self):
        table = prices()
        pictures = [
            chart.lines(table[["Open", "Close"]]),
            chart.lines(table["Close"], mark="area"),
            chart.lines([1, None, 3, 4]),
            chart.lines(table.to_numpy()[:, :2]),
            chart.scatter(table["Volume"], table["Close"], x_scale="log", y_label="Close"),
            chart.heat_map(table, extent=(0, 1, 0, 2), unit="dB"),
            chart.candles(close=[]),
        ]
        self.assertEqual({Image.open(io.BytesIO(picture)).size for picture in pictures}, {(1400, 600)})
        self.assertEqual(len(set(pictures)), len(pictures))

    def test_a_batch_gives_the_same_pictures(self):
        tables = {"A": prices(10), "B": prices(20)}
        self.assertEqual(chart.batch(tables), [chart.candles(table, title=name) for name, table in tables.items()])
        self.assertEqual(chart.batch([]), [])

    def test_bad_input_is_named(self):
        for cause, draw in {
            "no column named close": lambda: chart.candles(prices().drop(columns="Close")),
            "several columns": lambda: chart.candles(pd.concat({"AA": prices(), "BB": prices()}, axis=1)),
            "high has the shape": lambda: chart.candles(close=[1, 2], high=[1]),
            "close must be numbers": lambda: chart.candles(close=["one"]),
            "time 1 is missing": lambda: chart.candles(close=[1, 2], time=pd.to_datetime(["2024-01-01", None])),
            "ISO 8601": lambda: chart.candles(close=[1], time=["01/02/2024"]),
            "cannot be 4294967596": lambda: chart.candles(prices(), size=(2**32 + 300, 300)),
            "too large": lambda: chart.candles(prices(), size=(100_000, 300)),
            "did you mean dark": lambda: chart.candles(prices(), theme="drak"),
            "as long as x": lambda: chart.lines([1, 2], [1]),
            "needs a matrix": lambda: chart.heat_map([1, 2]),
        }.items():
            with self.subTest(cause), self.assertRaisesRegex(warpglass.InputError, cause):
                draw()

    def test_drawing_releases_the_interpreter(self):
        # With so long an interval, the other thread runs only when this one lets go by itself.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        values, gate, ran = np.zeros(1_000_000), threading.Event(), []
        other = threading.Thread(target=lambda: ran.append(gate.wait()))
        other.start()
        gate.set()
        for _ in range(10_000):
            if not ran:
                chart.lines(values)
        self.assertTrue(ran)
        other.join()


class Live(unittest.TestCase):
    def test_trades_make_the_candles_that_a_table_would(self):
        table = prices(zone="Asia/Tokyo").astype(float)
        live = chart.LiveCandles(table)
        live.update_price(500, volume=2)
        table.iloc[-1, [1, 3, 4]] = 500, 500, table["Volume"].iloc[-1] + 2
        self.assertEqual(live.picture(), chart.candles(table))
        morning = table.index[-1] + datetime.timedelta(days=1)
        live.update_price(90, (morning + datetime.timedelta(hours=1)).timestamp(), 3)
        table.loc[morning] = 90, 90, 90, 90, 3
        self.assertEqual(live.picture(), chart.candles(table))
        self.assertRaisesRegex(ValueError, "not a price", live.update_price, float("nan"))

    def test_a_copy_outlives_the_original(self):
        twin = copy.copy(chart.LiveCandles(prices()))
        self.assertEqual(twin.picture(), chart.LiveCandles(prices()).picture())

    def test_it_is_served_while_it_lives(self):
        live = chart.LiveCandles(prices())
        url = live.url("chart.webp")
        with DIRECT.open(url) as response:
            self.assertEqual(response.read(), live.picture())
        del live
        with self.assertRaisesRegex(urllib.error.HTTPError, "404"):
            DIRECT.open(url)
        self.assertRaisesRegex(warpglass.Error, "has started", chart.configure_server, port=1)


if __name__ == "__main__":
    unittest.main()
