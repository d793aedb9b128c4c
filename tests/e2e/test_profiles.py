"""Ranges, and a program's profiles of itself, from C, C++, Python and Rust."""

import json
import os
import shutil
import signal
import subprocess
import unittest

from harness import BUILD, ROOT, SYSTEM_PYTHON, WARPGLASS, Case, cuda, named, problems, total
from test_library import samples_in
from test_training import FINDS_PACKAGE, LIBRARIES, rows_of

PROFILED = BUILD / "testing/profiled_program"
NAMED_SPANS = "spans JOIN names ON names.id = spans.name"
FINDS_LIBRARY = {"WARPGLASS_LIBRARY": str(LIBRARIES / "libwarpglass.so")}
HAS_PYOPENCL = (
    subprocess.run([SYSTEM_PYTHON, "-c", "import pyopencl"], capture_output=True, check=False).returncode == 0
)


def counts_of(report):
    return {each["name"]: each["count"] for each in report["ranges"]}


class Ranges(Case):
    has_gpu = False

    def test_none_is_lost_however_a_thread_or_a_process_ends(self):
        report = self.record([PROFILED, "endings"], status=-signal.SIGKILL)
        names = rows_of(self, f"SELECT text, COUNT(*) FROM {NAMED_SPANS} GROUP BY text")
        wanted = {"main": 1000, "thread": 1000, "handed over": 1, "cancelled": 2, "child": 2000, "at exit": 7}
        self.assertEqual(dict(names), wanted | {"open": 1, "last": 50_000})
        self.assertEqual(report["loss"]["dropped_events"], 0)

    def test_a_full_buffer_counts_each_that_it_drops(self):
        report = self.record([PROFILED, "endings"], "--buffer-size", "64KiB", status=-signal.SIGKILL)
        ((kept,),) = rows_of(self, "SELECT COUNT(*) FROM spans")
        self.assertEqual(kept + report["loss"]["dropped_events"], 54_011)

    def test_are_on_the_monotonic_clock(self):
        self.record([PROFILED, "timed"])
        before, begun, ending, after = map(int, self.output.stdout.split())
        ((start, duration),) = rows_of(self, "SELECT start_ns, duration_ns FROM spans")
        slack = 100_000
        self.assertTrue(before - slack <= start <= begun + slack, (before, start, begun))
        self.assertTrue(ending - slack <= start + duration <= after + slack, (ending, start + duration, after))


class OwnProfiles(Case):
    def test_come_one_after_another_with_or_without_run(self):
        wanted = (
            "3 6\n5 15\na profile is already running in this process; stop it first, or name the part with a range\n"
        )
        output = self.finish(self.start(PROFILED, "twice", env={"TMPDIR": str(self.folder)}))
        self.assertEqual((output.stdout, output.stderr, os.listdir(self.folder)), (wanted, "", []))
        report = self.record([PROFILED, "twice"])
        self.assertEqual((self.output.stdout, counts_of(report)), (wanted, {"step": 11, "inner": 11}))
        self.assert_nothing_lost(report)

    def test_attach_to_cuda_late_and_wait_for_its_work(self):
        steps = cuda("device 0 kernels 7 start a.warp kernels 5 queued 300 stop kernels 7 start b.warp kernels 2 stop")
        self.finish(self.start(*steps, env=FINDS_LIBRARY))
        for path, kernels in (("a.warp", 6), ("b.warp", 2)):
            report = self.report(path)
            self.assertEqual([(each["kernels"], each["scaled"]) for each in report["devices"]], [(kernels, None)])
            self.assertEqual(rows_of(self, "SELECT sm_count FROM devices", path), [(132,)])
            self.assertIn("PM sampling", named(report["sources"], "counters")["method"])
            self.assertIn("no NVTX ranges", problems(report))
            self.assert_nothing_lost(report)

    def test_under_run_get_their_own_work_and_take_none_from_it(self):
        report = self.record(cuda("device 0 queued 300 start a.warp kernels 5 stop kernels 7"), env=FINDS_LIBRARY)
        inner = self.report("a.warp")
        self.assertEqual((total(report, "kernels"), total(inner, "kernels")), (13, 5))
        self.assertNotIn("NVTX", problems(inner))
        self.assert_nothing_lost(report)
        self.assert_nothing_lost(inner)

    def test_outlive_a_crash_when_they_have_a_path(self):
        steps = cuda("device 0 start a.warp kernels 5 sleep 500 signal 9")
        self.finish(self.start(*steps, env=FINDS_LIBRARY), -signal.SIGKILL)
        self.wait_until(lambda: "ended by a signal" in problems(self.report("a.warp")))
        self.assertEqual(total(self.report("a.warp"), "kernels"), 5)


class FromPython(Case):
    has_gpu = False

    def python(self, program, status=0, **variables):
        variables |= FINDS_PACKAGE | {"TMPDIR": str(self.folder)}
        return self.finish(
            self.start(SYSTEM_PYTHON, "-c", f"import warpglass\nif True:{program}", env=variables), status
        )

    def test_give_statistics_and_show_the_verdict(self):
        output = self.python("""
            import dataclasses, json, time
            with warpglass.profile() as p:
                for step in range(1, 102):
                    with warpglass.range(f"step {step}"):
                        with warpglass.range("<b>"):
                            time.sleep(0.002 if step == 1 else 0)
                        warpglass.log(loss=step if step < 101 else 0)
            with warpglass.profile(quiet=True) as later:
                warpglass.mark("only")
            p.save("saved.warp")
            found = dataclasses.asdict(p.recording.statistics)
            print(json.dumps([found, p.verdict, str(p), p._repr_html_(), later.ranges, later.counters]))""")
        found, verdict, text, page, *later = json.loads(output.stdout)
        self.assertEqual((output.stderr, later), (text, [{}, {}]))
        self.assertIn(verdict[:30], text)
        self.assertIn("&lt;b&gt;", page)
        loss = {"count": 101, "total": 5050, "mean": 50, "min": 0, "median": 50, "p95": 95, "p99": 99, "max": 100}
        self.assertEqual(found["counters"], {"loss": loss | {"name": "loss", "last": 0}})
        outer, inner = found["ranges"]["step N"], found["ranges"]["step N/<b>"]
        self.assertEqual((outer["count"], inner["count"], inner["depth"]), (101, 101, 1))
        self.assertEqual(outer["self_ns"], outer["total_ns"] - inner["total_ns"])
        times = sorted(
            row[0] for row in rows_of(self, f"SELECT duration_ns FROM {NAMED_SPANS} WHERE text = '<b>'", "saved.warp")
        )
        keys = ("min_ns", "median_ns", "p95_ns", "p99_ns", "max_ns", "total_ns")
        self.assertEqual(
            [inner[key] for key in keys], [times[0], times[50], times[95], times[99], times[100], sum(times)]
        )
        self.assertGreater(inner["max_ns"], 2e6)

    def test_the_samples_of_the_manual_run(self):
        (script,), (source,) = samples_in("profiles.md", "python"), samples_in("profiles.md", "cpp")
        output = self.finish(self.start(SYSTEM_PYTHON, "-", env=FINDS_PACKAGE), text=script)
        self.assertEqual((output.stdout.split()[1], counts_of(self.report("steps.warp"))), ("0.05", {"step": 20}))
        self.finish(self.start("c++", "-fsyntax-only", f"-I{ROOT}/include", "-x", "c++", "-"), text=source)

    def test_let_exceptions_and_interrupts_through_and_keep_the_recording(self):
        output = self.python("""
            import os, signal, time
            os.setpgid(0, 0)
            try:
                with warpglass.profile() as p, warpglass.range("cut short"):
                    os.killpg(0, signal.SIGINT)
                    time.sleep(60)
            except KeyboardInterrupt:
                print(list(p.ranges))""")
        self.assertEqual((output.stdout, output.stderr), ("['cut short']\n", ""))

    def test_take_in_new_processes_and_are_no_child_to_wait_for(self):
        output = self.python("""
            import contextlib, os, subprocess, sys
            reading, writing = os.pipe()
            os.set_inheritable(writing, True)
            with warpglass.profile(quiet=True) as p:
                os.close(writing)
                os.read(reading, 1)
                subprocess.run([sys.executable, "-c", "import warpglass; warpglass.log(spawned=1)"])
                if (child := os.fork()) == 0:
                    warpglass.log(forked=1)
                    sys.exit()
                with contextlib.suppress(ChildProcessError):
                    while os.wait():
                        pass
                warpglass.log(parent=1)
            print(list(p.counters))""")
        self.assertEqual((output.stdout, output.stderr), ("['forked', 'parent', 'spawned']\n", ""))

    def test_wake_an_extension_that_has_only_the_marks(self):
        output = self.python(f"""
            import ctypes
            marks = ctypes.CDLL("{LIBRARIES}/libwarpglass-marks.so")
            marks.warpglass_range_begin.restype = ctypes.c_uint64
            flag = ctypes.POINTER(ctypes.c_uint32).in_dll(marks, "warpglass_range_flag")
            def work():
                marks.warpglass_range_end(ctypes.c_uint64(marks.warpglass_range_begin(marks.warpglass_name_of(b"op"))))
                return flag[0]
            before = work()
            with warpglass.profile(quiet=True) as p:
                during = work()
            print(before, during, work(), p.ranges["op"].count)""")
        self.assertEqual(output.stdout, "0 1 0 1\n")

    def test_say_what_is_wrong_and_leave_nothing_behind(self):
        (self.folder / "notes.txt").write_text("mine")
        output = self.python("""
            import os
            for options in ({"path": "notes.txt"}, {"path": "no/such.warp"}, {"stack_rate_hz": 5000}):
                try:
                    warpglass.profile(**options).start()
                except warpglass.InputError as error:
                    print(error, flush=True)
            running = warpglass.profile().start()
            os._exit(0)""")
        self.assertRegex(output.stdout, r"notes.txt.*\n.*no/such.warp.*\nstack_rate_hz must be at most 1000")
        self.wait_until(lambda: os.listdir(self.folder) == ["notes.txt"])
        self.assertEqual((self.folder / "notes.txt").read_text(), "mine")

    @unittest.skipUnless(HAS_PYOPENCL, f"{SYSTEM_PYTHON} has no PyOpenCL")
    def test_trace_opencl_that_starts_after_the_first_and_say_so_otherwise(self):
        program = f"""
            import os, sys
            sys.path.append("{ROOT}/examples")
            sys.argv[1:] = ["--steps", "3", "--cached"]
            import blur
            if os.environ["EARLY"]:
                blur.main()
            for _ in range(2):
                with warpglass.profile(quiet=True) as p:
                    blur.main()
                print([each.count for each in p.kernels], "OpenCL's work" in str(p), file=sys.stderr)"""
        self.assertEqual(self.python(program, EARLY="").stderr, "[3] False\n" * 2)
        self.assertEqual(self.python(program, EARLY="1").stderr, "[] True\n" * 2)


@unittest.skipUnless(shutil.which("cargo"), "there is no cargo")
class Rust(Case):
    def test_the_example_joins_the_timeline_and_reads_health_and_statistics(self):
        project = shutil.copytree(ROOT / "examples/rust", self.folder / "rust", ignore=shutil.ignore_patterns("target"))
        variables = os.environ | {"PATH": f"{WARPGLASS.parent}:{os.environ['PATH']}", "CARGO_TARGET_DIR": "target"}
        subprocess.run(["cargo", "build", "--offline", "--quiet"], cwd=project, env=variables, check=True)
        report = self.record([project / "target/debug/warpglass-example"])
        self.assertEqual(counts_of(report), {"step": 200, "spread": 200})
        self.assertEqual(named(named(report["sources"], "training")["series"], "total heat")["samples"], 200)
        for line in ("NVIDIA H100 80GB HBM3: healthy", "step/spread: 200 times", "total heat: 200 values"):
            self.assertIn(line, self.output.stdout)
        self.assert_nothing_lost(report)
