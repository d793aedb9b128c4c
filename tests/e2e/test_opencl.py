"""The OpenCL tracer, on real programs through PoCL."""

import re
import shutil
import unittest

from harness import OPENCL_PIPELINE, ROOT, SYSTEM_PYTHON, Case, named, total

QUERIES = """
import pyopencl as cl
context = cl.create_some_context(interactive=False)
for flags in (0, cl.command_queue_properties.PROFILING_ENABLE):
    queue = cl.CommandQueue(context, properties=flags)
    event = cl.enqueue_fill_buffer(queue, cl.Buffer(context, 1, 64), b"1234", 0, 64)
    event.wait()
    try:
        print(queue.properties, event.profile.end > 0)
    except cl.Error as error:
        print(queue.properties, error.code)
"""


class OpenCl(Case):
    has_gpu = False

    def test_a_program_without_profiling_or_events_is_traced_both_ways(self):
        for method in ("layer", "preload"):
            with self.subTest(method):
                report = self.record([OPENCL_PIPELINE, "--steps", "5"], "--opencl", method)
                kernels, copies = map(int, re.search(r"(\d+) kernels and (\d+) copies", self.output.stdout).groups())
                self.assertEqual((total(report, "kernels"), total(report, "copies")), (kernels, copies))
                self.assertIn(method, named(report["sources"], "trace")["method"])
                self.assertEqual(report["copies"][0]["bytes"], 5 * 2**20)
                self.assertEqual(named(report["kernels"], "filter")["shapes"][0]["grid"], [4096, 1, 1])
                self.assertEqual(report["memory"][0]["never_freed_bytes"], 2**20)
                self.assert_nothing_lost(report)

    def test_off_is_off(self):
        self.assertEqual(self.record([OPENCL_PIPELINE, "--steps", "1"], "--opencl", "off")["kernels"], [])

    @unittest.skipUnless(shutil.which("clpeak"), "clpeak is not installed")
    def test_every_launch_of_clpeak_is_counted(self):
        report = self.record(["clpeak", "--kernel-latency"])
        self.assertGreaterEqual(total(report, "kernels"), 20000)
        self.assertEqual(total(report, "kernels"), named(report["calls"], "clEnqueueNDRangeKernel")["count"])
        self.assert_nothing_lost(report)

    def test_pyopencl(self):
        report = self.record([SYSTEM_PYTHON, ROOT / "examples/blur.py", "--cached", "--steps", "4"])
        self.assertEqual(self.output.stdout, "blurred 4 images\n")
        self.assertEqual((named(report["kernels"], "blur")["count"], total(report, "copies")), (4, 8))
        self.assert_nothing_lost(report)

    def test_the_program_sees_the_queue_that_it_asked_for(self):
        command = [SYSTEM_PYTHON, "-c", QUERIES]
        self.assertEqual(total(self.record(command), "sets"), 2)
        self.assertEqual(self.output.stdout, self.finish(self.start(*command)).stdout)
