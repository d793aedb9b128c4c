"""The Python package and the C interface beneath it, with real PyTorch on the CPU."""

import json
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing

from harness import (
    BUILD,
    PYTHON,
    ROOT,
    SYSTEM_PYTHON,
    WARPGLASS,
    Case,
    needs_loadable_libraries,
    needs_modules,
    problems,
)

WATCHED = ROOT / "tests/programs/watched.py"
LIBRARIES = BUILD / "lib/warpglass"
FINDS_PACKAGE = {"PYTHONPATH": str(LIBRARIES / "python")}


def rows_of(case, query, path="out.warp"):
    case.warpglass("export", path, "-o", "plain.sqlite")
    with closing(sqlite3.connect(case.folder / "plain.sqlite")) as database:
        return database.execute(query).fetchall()


def series_of(case):
    series = defaultdict(list)
    for name, value in rows_of(case, SERIES_QUERY):
        series[name].append(value)
    return series


SERIES_QUERY = "SELECT name, value FROM samples JOIN series ON series.id = samples.series ORDER BY start_ns"


class Marks(Case):
    has_gpu = False

    def test_need_neither_a_gpu_nor_any_set_up(self):
        program = """if True:
            import os, sys, warpglass
            @warpglass.range("outer")
            def work():
                with warpglass.range("inner"):
                    warpglass.mark("here")
                    warpglass.log({"val/loss": 0.5}, step=3)
            work()
            if os.fork() == 0:
                warpglass.log(child=1)
                os._exit(0)
            os.wait()
            loaded = open("/proc/self/maps").read()
            print(warpglass.is_recorded(), {"torch", "numpy"} & set(sys.modules), "libwarpglass.so" in loaded)"""
        report = self.record([SYSTEM_PYTHON, "-c", program])
        self.assertEqual(self.output.stdout, "True set() False\n")
        self.assertEqual({row["name"] for row in report["ranges"]}, {"outer", "inner"})
        series = series_of(self)
        self.assertEqual([series[name] for name in ("val/loss", "step", "child")], [[0.5], [3], [1]])
        self.assert_nothing_lost(report)

    def test_do_nothing_when_not_recorded(self):
        program = """if True:
            import warpglass
            warpglass.watch(None, None)
            with warpglass.range("r"):
                warpglass.log(loss=1)
            print(warpglass.is_recorded(), "libwarpglass" in open("/proc/self/maps").read())"""
        output = self.finish(self.start(SYSTEM_PYTHON, "-c", program, env=FINDS_PACKAGE))
        self.assertEqual((output.stdout, output.stderr), ("False False\n", ""))

    @needs_loadable_libraries
    def test_reach_a_recorder_that_comes_later(self):
        program = """if True:
            import time, warpglass
            print(warpglass.is_recorded(), flush=True)
            while not warpglass.is_recorded():
                time.sleep(0.01)
            warpglass.log(late=1)"""
        process = self.start(WARPGLASS, "env", "--", SYSTEM_PYTHON, "-c", program)
        self.expect_line(process, "False")
        self.warpglass("record", "--pid", process.pid, "-o", "out.warp")
        self.assertEqual(series_of(self)["late"], [1])

    def test_keep_the_programs_own_python_path_first(self):
        self.record(["printenv", "PYTHONPATH"], env={"PYTHONPATH": ":mine"})
        self.assertEqual(self.output.stdout, f":mine:{LIBRARIES.resolve()}/python\n")

    @needs_loadable_libraries
    def test_come_from_a_c_interface_that_exports_nothing_else(self):
        (self.folder / "marks.c").write_text("""
            #include <warpglass/warpglass.h>
            int main(void) {
              const warpglass_name name = warpglass_name_of("from C");
              const double value = 4;
              const warpglass_range range = warpglass_range_begin(name);
              warpglass_log(&name, &value, 1, 0);
              warpglass_log(0, 0, 1, 0);
              warpglass_mark(1 << 30);
              warpglass_range_end(range);
              return name != warpglass_name_of("from C") || warpglass_is_recorded() != (range != 0);
            }""")
        for library in ("warpglass-marks", "warpglass"):
            flags = ["-std=c99", "-pedantic-errors", f"-I{ROOT}/include", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}"]
            self.finish(self.start("cc", "marks.c", "-o", "marks", *flags, f"-l{library}"))
            self.finish(self.start("./marks"))
            self.assertEqual([row["name"] for row in self.record(["./marks"])["ranges"]], ["from C"])
            self.assertEqual(series_of(self)["from C"], [4])
            symbols = subprocess.check_output(
                ["nm", "-Dj", "--defined-only", LIBRARIES / f"lib{library}.so"], text=True
            )
            self.assertEqual([name for name in symbols.split() if not name.startswith("warpglass_")], [])


@needs_modules("torch")
class Watch(Case):
    has_gpu = False

    def test_gives_the_numbers_and_the_wiring_that_pytorch_has(self):
        report = self.record([PYTHON, WATCHED, "known"])
        series = series_of(self)
        for name, wanted in json.loads(self.output.stdout).items():
            is_sampled = name in ("layer/inner/weight_change", "layer/stem/weight_change")
            self.assertAlmostEqual(series[name][-1] / wanted, 1, delta=0.1 if is_sampled else 1e-4, msg=name)
        self.assertEqual((series["step"], series["learning_rate"]), ([1, 2], [0.25, 0.25]))
        ((text,),) = rows_of(self, "SELECT method FROM sources WHERE name = 'topology'")
        layers = [(each["name"], each["inputs"], each["shape"][1]) for each in json.loads(text)["layers"]]
        chain = [("stem", [], 300), ("act", ["stem"], 300), ("inner", ["act"], 300), ("drop", ["inner"], 300)]
        self.assertEqual(layers, [*chain, ("head", ["act", "drop"], 5)])
        self.assertEqual(problems(report), "")
        self.assertNotRegex(self.warpglass("report", "out.warp").stdout, "layer/|inputs")

    def test_changes_no_result_and_raises_nothing(self):
        plain = self.start(PYTHON, WATCHED, "awkward", "compiled", env=FINDS_PACKAGE)
        report = self.record([PYTHON, WATCHED, "awkward", "compiled"])
        self.assertEqual(self.output.stdout, self.finish(plain).stdout)
        self.assertTrue(self.output.stdout.endswith("\n1\n"), "it was compiled more than once")
        series = series_of(self)
        for name in ("encoder.self_attn/activation_rms", "recurrent/activation_rms", "lazy/weight_change"):
            self.assertIn(f"layer/{name}", series)
        self.assertTrue(any(name.endswith("head/gradient_norm") for name in series), "the compiled model is missing")
        self.assertEqual((series["nonfinite"], series["odd"]), ([1], []))
        for notice in ("left out 'odd': a str is not a number", "needs a PyTorch model", "uses torch.compile"):
            self.assertIn(notice, problems(report))
        self.assertNotIn("stopped", problems(report))

    def test_does_not_wait_for_a_tensor_on_a_device(self):
        self.record([PYTHON, WATCHED, "on_device"])
        series = series_of(self)
        self.assertEqual((series["loss"], series["accuracy"], series["step"]), ([1.5, 2.5], [5], [1, 2, 3]))

    def test_waits_for_the_programs_first_profile(self):
        program = """if True:
            import torch, warpglass
            model = torch.nn.Linear(2, 1)
            optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
            warpglass.watch(model, optimizer)
            with warpglass.profile(quiet=True) as p:
                for _ in range(3):
                    model(torch.ones(2)).backward()
                    optimizer.step()
                    warpglass.log(loss=1)
                optimizer.step()
            print(p.counters["learning_rate"].count, "layer/Linear/activation_rms" in p.counters)"""
        self.assertEqual(self.finish(self.start(PYTHON, "-c", program, env=FINDS_PACKAGE)).stdout, "4 True\n")

    def test_sees_the_passes_that_run_in_a_closure(self):
        self.record([PYTHON, WATCHED, "closure"])
        series = series_of(self)
        self.assertAlmostEqual(series["gradient_norm"][0], float(self.output.stdout), places=4)
        self.assertEqual(len(series["layer/Linear/activation_rms"]), 1)
