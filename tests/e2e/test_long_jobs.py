"""Recording a part of a long job, and one that is already running."""

import signal

from harness import OPENCL_PIPELINE, SYSTEM_PYTHON, WARPGLASS, Case, cuda, named, problems, total


def names(report):
    return {kernel["name"] for kernel in report["kernels"]}


class LongJobs(Case):
    def test_delay_leaves_out_the_start(self):
        report = self.record(cuda("device 0 name early kernels 5 sleep 4000 name late kernels 7"), "--delay", "2s")
        self.assertEqual((names(report), total(report, "kernels")), ({"late"}, 7))

    def test_a_delay_longer_than_the_run_is_pointed_out(self):
        self.assertIn("ended before its --delay", problems(self.record(["true"], "--delay", "1h")))

    def test_duration_reports_while_the_program_runs_on(self):
        process = self.start_run(cuda("device 0 kernels 5 listen name late kernels 5 exit 4"), "--duration", "2s")
        while not process.stderr.readline().startswith("Saved"):
            self.assertIsNone(process.poll())
        self.finish(process, 4, "\n")
        report = self.report()
        self.assertEqual(total(report, "kernels"), 5)
        self.assert_nothing_lost(report)

    def test_overhead_traces_in_windows_and_the_rest_is_unknown(self):
        (device,) = self.record(cuda("device 0 rate 20000 kernels 140000"), "--overhead", "1.2")["devices"]
        self.assertLess(device["kernels"], 120000)
        self.assertGreater(device["unknown_us"], 1e6)

    def test_max_size_holds(self):
        report = self.record(cuda("device 0 rate 250000 kernels 1500000"), "--max-size", "1.1MB", "--counter-rate", "0")
        self.assertLess((self.folder / "out.warp").stat().st_size, 1.3e6)
        self.assertIn("raise --max-size", problems(report))
        self.assertGreater(report["devices"][0]["unknown_us"], 1e6)


class RunningJobs(Case):
    def test_record_wakes_a_dormant_tracer_again_and_again(self):
        program = self.start(WARPGLASS, "env", "--", *cuda("device 0 say ready rate 1000 kernels 600000"))
        self.expect_line(program, "ready")
        for _ in range(2):
            self.warpglass("record", "--pid", program.pid, "--duration", "2s", "-o", "out.warp")
            report = self.report()
            (device,) = report["devices"]
            self.assertEqual((device["uuid"][:4], names(report)), ("GPU-", {"scale(float*, int)"}))
            self.assertLess(device["kernels"], 5000)
            self.assert_nothing_lost(report)

    def test_the_variables_of_env_work_in_a_shell_and_record_ends_on_ctrl_c(self):
        shell = self.start("sh", "-c", f'eval "$({WARPGLASS} env)"; exec {OPENCL_PIPELINE} --steps 100000')
        recorder = self.start(WARPGLASS, "record", "--pid", shell.pid, "-o", "out.warp")
        self.wait_until(lambda: self.kernels_so_far() > 2)
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        self.assertEqual(names(self.report()), {"filter", "normalize_batch"})
        self.assertIsNone(shell.poll())

    def test_any_other_process_is_judged_without_a_trace(self):
        program = self.start(SYSTEM_PYTHON, "-c", "while True: pass")
        self.warpglass("record", "--pid", program.pid, "--duration", "1.5s", "-o", "out.warp")
        report = self.report()
        self.assertIn("warpglass env -- /usr/bin/python3", problems(report))
        self.assertGreater(named(named(report["sources"], "process")["series"], "cpu_pct")["mean"], 0)
        self.assertTrue(named(report["sources"], "counters")["series"])

    def test_a_process_that_is_not_there(self):
        self.assertIn("no process has the id", self.warpglass("record", "--pid", 2**31 - 1, status=2).stderr)
