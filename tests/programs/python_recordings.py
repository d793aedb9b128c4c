"""Recordings in the Python package, beside what the command gives for the same file."""

import gc
import json
import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
import pandas as pd
import warpglass

RECORDING = os.environ["RECORDING"]


def command(*words):
    return subprocess.run([os.environ["WARPGLASS"], *words], capture_output=True, text=True, check=True).stdout


def trace_of(*names):
    events = [
        {"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": 10 * at, "dur": 5, "args": {"device": 0}}
        for at, name in enumerate(names)
    ]
    Path("trace.json").write_text(json.dumps({"traceEvents": events}))
    return warpglass.open(Path("trace.json"))


class Reports(unittest.TestCase):
    def test_equal_the_command_s(self):
        recording = warpglass.open(RECORDING)
        self.assertEqual(recording.report, json.loads(command("report", "--json", RECORDING)))
        self.assertEqual(recording.text(brief=True), command("report", "--brief", RECORDING))
        self.assertEqual((recording.findings[0].cause, recording.kernels[0].count), ("small-grid", 28))
        self.assertEqual(list(pd.DataFrame(recording.kernels).name), ["scale", "cupy_fill"])
        self.assertTrue(recording.html().startswith("<!doctype html>"))

    def test_a_part_limits_the_report_and_the_tables(self):
        part = warpglass.open(RECORDING, from_s=0.3, to_s=0.5)
        self.assertEqual(part.report, json.loads(command("report", "--json", "--from=0.3", "--to=0.5", RECORDING)))
        self.assertTrue(0 < part.spans().rows < warpglass.open(RECORDING).spans().rows)
        with self.assertRaisesRegex(warpglass.InputError, "whole recording"):
            part.html()

    def test_a_name_stays_text_in_a_notebook(self):
        recording = trace_of("<script>alert(1)</script>")
        self.assertNotIn("<script>", recording._repr_html_())
        self.assertIn(warpglass.open(RECORDING).findings[0].advice, warpglass.open(RECORDING)._repr_html_())

    def test_bad_input_is_named(self):
        Path("junk.warp").write_bytes(b"\xff" * 100)
        recording = warpglass.open(RECORDING)
        for call, cause in (
            (lambda: warpglass.open("missing.warp"), "missing.warp"),
            (lambda: warpglass.open("junk.warp"), "junk.warp"),
            (lambda: warpglass.open(RECORDING + "\0x"), "NUL"),
            (warpglass.open, "at least one path"),
            (lambda: warpglass.open(RECORDING, to_s=0), "not a part"),
            (lambda: recording.table("span"), "spans"),
            (lambda: recording.spans(["duration"]), "duration_ns"),
            (lambda: recording.save("a.txt"), "format"),
            (lambda: recording.save("junk.warp"), "junk.warp"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(warpglass.InputError, cause):
                call()
        self.assertEqual(Path("junk.warp").read_bytes(), b"\xff" * 100)


class Tables(unittest.TestCase):
    def test_equal_the_exported_ones(self):
        recording = warpglass.open(RECORDING)
        for name in ("spans", "samples", "allocations", "devices"):
            command("export", RECORDING, "-o", "table.csv", "--table", name)
            ours, exported = recording.table(name).to_pandas(), pd.read_csv("table.csv")
            self.assertEqual((list(ours), len(ours)), (list(exported), len(exported)))
            for column in exported:
                self.assertEqual(list(ours[column].isna()), list(exported[column].isna()), column)
                if pd.api.types.is_numeric_dtype(ours[column]):
                    np.testing.assert_allclose(ours[column].dropna().to_numpy("f8"), exported[column].dropna(), 1e-12)
                else:
                    self.assertEqual(list(ours[column].dropna()), list(exported[column].dropna()), column)

    def test_arrays_outlive_the_table_and_the_recording(self):
        with warpglass.open(RECORDING) as recording:
            spans = recording.spans("name,duration_ns,stream,stack")
            total_us = recording.kernels[0].total_us
        names, durations, streams, stacks = spans.values()
        del spans
        gc.collect()
        self.assertEqual(durations[names == "scale"].sum() / 1e3, total_us)
        self.assertEqual(pd.DataFrame(warpglass.open(RECORDING).spans("name,stream")).shape, (len(names), 2))
        self.assertFalse(durations.flags.owndata)
        self.assertEqual((streams.mask[0], stacks[0]), (True, None))
        with self.assertRaisesRegex(warpglass.Error, "closed"):
            recording.spans()

    def test_an_empty_one_keeps_its_columns(self):
        samples = trace_of("naïve").samples()
        self.assertEqual((samples.rows, len(samples["series"]), samples["value"].dtype), (0, 0, np.float64))
        self.assertEqual(list(samples.to_pandas()), list(samples))

    def test_a_trace_is_saved_but_never_written_over(self):
        recording = trace_of("naïve", "b")
        for name in ("saved.warp", "saved.warp", "saved.json.gz"):
            recording.save(name)
            self.assertEqual(list(warpglass.open(name).spans()["name"]), ["naïve", "b"])
        with self.assertRaisesRegex(warpglass.InputError, "choose another name"):
            recording.save("trace.json")


unittest.main()
