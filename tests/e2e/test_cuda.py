"""The CUDA tracer, in real processes, on the stand-in CUPTI."""

import json
import signal
import subprocess
import unittest

from harness import (
    BUILD,
    DATA,
    HAS_THREAD_SANITIZER,
    SANITIZER_RUNTIME,
    TRACER,
    UPLOAD_RECORDING,
    Case,
    cuda,
    named,
    needs_data,
    problems,
    total,
)


class Tracing(Case):
    def test_real_buffers_give_kernels_copies_calls_and_memory(self):
        report = self.record(cuda(f"replay {UPLOAD_RECORDING}"))
        (device,) = report["devices"]
        self.assertEqual((device["name"], device["kernels"], device["copies"]), ("NVIDIA H100 80GB HBM3", 3311, 150))
        self.assertTrue(report["kernels"][0]["name"].startswith("void cutlass__5x_cudnn::Kernel<"))
        self.assertEqual(report["copies"][0]["host_memory"], "pageable")
        self.assertNotIn("cudaStreamIsCapturing", [call["name"] for call in report["calls"]])
        self.assertGreater(named(report["calls"], "cudaMalloc")["count"], 0)
        self.assertGreater(report["memory"][0]["peak_bytes"], 300e6)
        self.assert_nothing_lost(report)

    @needs_data
    def test_every_recording_gives_its_true_counts_and_the_names_of_its_trace(self):
        recordings = sorted(DATA.glob("recordings/*/*.cupti.xz"))
        self.assertTrue(recordings)
        for path in recordings:
            with self.subTest(path.parent.name):
                variant = path.name.split(".")[0]
                truth = json.loads((path.parent / "truth.json").read_text())[variant]
                report = self.record(cuda(f"replay {path}"), "--counter-rate", "0")
                self.assertEqual(
                    (total(report, "kernels"), total(report, "copies")), (truth["kernels"], truth["copies"])
                )
                imported = self.report(path.with_name(f"{variant}.trace.json.gz"))
                self.assertEqual(
                    *({each["name"]: each["count"] for each in of["kernels"]} for of in (report, imported))
                )
                self.assert_nothing_lost(report)

    def test_launch_shape_and_demangled_name(self):
        (kernel,) = self.record(cuda("device 0 kernels 5"))["kernels"]
        self.assertEqual((kernel["name"], kernel["count"]), ("scale(float*, int)", 5))
        shape = kernel["shapes"][0]
        self.assertEqual((shape["grid"], shape["block"], shape["registers"]), ([1024, 1, 1], [256, 1, 1], 32))

    def test_child_processes_and_their_gpus_are_matched_by_uuid(self):
        program = cuda("")[0]
        script = (
            f"RANK=0 CUDA_VISIBLE_DEVICES=2 {program} device 0 kernels 10 & "
            f"RANK=1 CUDA_VISIBLE_DEVICES=3,1 {program} device 1 kernels 20 device 0 kernels 30; wait"
        )
        report = self.record(["sh", "-c", script], env={"STAND_IN_GPUS": "4"})
        found = {device["index"]: (device["uuid"][-1], device["kernels"]) for device in report["devices"]}
        self.assertEqual(found, {2: ("2", 10), 1: ("1", 20), 3: ("3", 30)})
        self.assertCountEqual([process["rank"] for process in report["processes"]], [None, 0, 1])

    def test_counters_and_sensors_come_with_their_method(self):
        process = self.start_run(cuda("device 0 kernels 5 listen"))
        self.wait_until(lambda: self.kernels_so_far() == 5)
        self.finish(process, text="\n")
        sources = self.report()["sources"]
        self.assertIn("PM sampling", named(sources, "counters")["method"])
        self.assertGreater(named(named(sources, "counters")["series"], "sm_active_pct")["samples"], 0)
        self.assertGreater(named(named(sources, "sensors")["series"], "power_watts")["mean"], 0)

    def test_migrations_of_managed_memory(self):
        report = self.record(cuda("device 0 migrate"))
        self.assertGreater(named(report["copies"], "Migration HtoD")["bytes"], 0)

    def test_nvtx_ranges_nest(self):
        if subprocess.run(BUILD / "testing/nvtx_program", check=False).returncode != 0:
            self.skipTest("built without the CUDA toolkit's NVTX headers")
        ranges = self.record([BUILD / "testing/nvtx_program"])["ranges"]
        self.assertCountEqual(
            [(each["name"], each["depth"], each["count"]) for each in ranges],
            [("step", 0, 3), ("forward", 1, 3), ("loader:déjà vu", 1, 3), ("never closed", 0, 1)],
        )

    @unittest.skipIf(SANITIZER_RUNTIME or HAS_THREAD_SANITIZER, "this build links a sanitizer")
    def test_the_tracer_needs_only_glibc_and_shows_only_its_entry_points(self):
        dynamic = subprocess.check_output(["readelf", "-d", TRACER], text=True)
        needed = [line.split("[")[1].split(".")[0] for line in dynamic.splitlines() if "(NEEDED)" in line]
        self.assertFalse([name for name in needed if name not in ("libc", "libm") and not name.startswith("ld-")])
        self.assertIn("NODELETE", dynamic)
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", TRACER], text=True).split()
        self.assertFalse([name for name in symbols if not name.startswith(("cl", "InitializeInjection"))])


class Faults(Case):
    def test_another_subscriber_leaves_the_program_alone_and_is_named(self):
        report = self.record(cuda("kernels 5 say done"), env={"STAND_IN_FAIL": "cuptiActivityEnable:39"})
        self.assertEqual(self.output.stdout, "done\n")
        self.assertIn("already in use by another profiler", problems(report))

    def test_a_profiler_that_takes_over_is_noticed(self):
        report = self.record(cuda("device 0 kernels 5 sleep 500 profile kernels 5"))
        self.assertIn("took CUPTI over", problems(report))
        self.assertFalse(report["loss"]["truncated"])

    def test_a_forked_child_never_calls_cupti(self):
        report = self.record(cuda("device 0 kernels 5 fork kernels 5 fork"))
        self.assertEqual(total(report, "kernels"), 10)
        self.assert_nothing_lost(report)

    def test_untimed_kernels_are_counted(self):
        report = self.record(cuda("device 0 kernels 5 untimed untimed"))
        self.assertEqual((total(report, "kernels"), report["loss"]["untimed_events"]), (5, 2))

    def test_a_stalled_recorder_holds_nothing_up_and_drops_are_exact(self):
        command = cuda("device 0 kernels 1 listen rate 1000000 kernels 50000 say done")
        process = self.start_run(command, "--buffer-size", "64KiB")
        self.wait_until(lambda: self.kernels_so_far() == 1)
        process.send_signal(signal.SIGSTOP)
        print(file=process.stdin, flush=True)
        self.expect_line(process, "done")
        process.send_signal(signal.SIGCONT)
        self.finish(process)
        report = self.report()
        recorded = total(report, "kernels") + named(report["calls"], "cudaLaunchKernel")["count"]
        self.assertGreater(report["loss"]["dropped_events"], 0)
        self.assertEqual(recorded + report["loss"]["dropped_events"], 2 * 50001)

    def test_cupti_newer_than_the_driver_leaves_the_program_untraced_and_says_why(self):
        failing = {"STAND_IN_FAIL": "cuptiActivityRegisterCallbacks:15"}
        report = self.record(cuda("kernels 5 exit 3"), status=3, env=failing)
        self.assertIn("newer than the driver, which supports CUDA 13.0", problems(report))
        self.assertIn("fix: update the driver", self.output.stderr)

    def test_stamps_from_before_the_run_are_kept_and_reported(self):
        report = self.record(cuda(f"replay-stale {UPLOAD_RECORDING}"))
        self.assertEqual(total(report, "kernels"), 3311)
        self.assertGreaterEqual(sum(doubt["count"] for doubt in report["loss"]["doubts"]), 3311)

    def test_a_kernel_that_never_ends_still_gives_up_its_launch(self):
        process = self.start_run(cuda("device 0 endless kernels 3 listen signal 9"))
        self.wait_until(lambda: self.kernels_so_far() == 3)
        self.finish(process, -signal.SIGKILL, "\n")
        self.assertEqual(named(self.report()["calls"], "cudaLaunchKernel")["count"], 4)

    def test_another_injection_is_left_in_place(self):
        report = self.record(["sh", "-c", "echo $CUDA_INJECTION64_PATH"], env={"CUDA_INJECTION64_PATH": "/opt/tool.so"})
        self.assertEqual(self.output.stdout, "/opt/tool.so\n")
        self.assertIn("CUDA_INJECTION64_PATH names /opt/tool.so", problems(report))
