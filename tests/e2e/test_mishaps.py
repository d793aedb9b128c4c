"""What a machine does to `run` and `serve`. See also the full disk in test_run.py, the lost GPU in test_serve.py."""

import ctypes
import os
import resource
import signal
import subprocess
import time
from datetime import datetime

from harness import ROOT, WARPGLASS, Case, cuda, named, problems, total
from serving import ServeCase, get

STALE_AFTER_SECONDS = 3  # by when a reading from before has left the metrics


def obey_permissions():
    """Takes from root its right to write anywhere. Others never had it."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def stepping_clock(case):
    """Gives a file, whose making puts the clock of the test's processes back by an hour."""
    library, switch = case.root / "stepping_clock.so", case.root / "behind"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, ROOT / "tests/programs/stepping_clock.c"], check=True)
    sanitizer = case.environment.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    case.environment |= {"LD_PRELOAD": str(library), "CLOCK_IS_BEHIND": str(switch), "ASAN_OPTIONS": sanitizer}
    return switch


class Running(Case):
    def test_a_folder_that_may_not_be_written(self):
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)
        program, options = cuda("device 0 kernels 7 say ran"), {"preexec_fn": obey_permissions}
        refused = self.finish(self.start_run(program, **options), 125)
        self.assertEqual(refused.stdout, "")
        self.assertIn("out.warp: Permission denied", refused.stderr)

        result = self.warpglass("run", "--", *program, env={"TMPDIR": str(self.root)}, **options)
        self.assertIn(f"Saved {self.root}/cuda_program.warp", result.stderr)
        self.assertEqual(total(self.report(self.root / "cuda_program.warp"), "kernels"), 7)

    def test_a_clock_that_steps_back_moves_no_kernel(self):
        switch = stepping_clock(self)
        process = self.start_run(cuda("device 0 rate 1000 kernels 100 listen name later kernels 200"))
        self.wait_until(lambda: self.kernels_so_far() == 100)
        switch.touch()
        self.finish(process, text="\n")
        report = self.report()
        self.assertEqual((total(report, "kernels"), named(report["kernels"], "later")["count"]), (300, 200))
        self.assertLess(report["extent"]["to_us"], 1800e6)
        self.assert_nothing_lost(report)

    def test_a_lost_gpu_costs_only_its_own_sensors(self):
        lost = {"STAND_IN_GPUS": "2", "STAND_IN_FAIL": "nvmlDevice*:15:gpu=1:after=40"}
        process = self.start_run(cuda("device 0 kernels 5 listen kernels 5 exit 3"), env=lost)
        self.wait_until(lambda: self.kernels_so_far() == 5 and "GPU 1 was lost" in problems(self.report()))
        self.finish(process, 3, "\n")
        report = self.report()
        self.assertEqual(total(report, "kernels"), 10)
        sensors = [source for source in report["sources"] if source["name"] == "sensors"]
        sound, gone = (named(source["series"], "power_watts")["samples"] for source in sensors)
        self.assertTrue(0 < gone < sound, (gone, sound))


class Serving(ServeCase):
    def setUp(self):
        super().setUp()
        (self.root / "dev").mkdir()
        (self.root / "dev/kmsg").touch()

    def incident(self, served, xid):
        """Gives the line that tells of it."""
        with open(self.root / "dev/kmsg", "a") as log:
            print(f"4,1,1000,-;NVRM: Xid (PCI:0000:10:00): {xid}, pid=7, name=app, a fault", file=log)
        return next(line for line in served.process.stderr if line.startswith(f"incident: GPU 0: Xid {xid}"))

    def assert_saved(self, line):
        self.assertIn(" See: warpglass report ", line)
        self.assertIn("Saved for an incident", problems(self.report(line.split()[-1])))

    def test_a_full_disk_costs_a_recording_and_leaves_nothing_behind(self):
        served = self.serve("--after", "0")
        unlimited = resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE)
        for xid, room in ((13, 0), (31, 4096)):
            resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (room, unlimited[1]))
            self.assertNotIn("See:", self.incident(served, xid))
        self.wait_until(lambda: served.values("warpglass_failed_saves_total") == [4])
        self.assertEqual(os.listdir(self.folder / "incidents"), [])
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, unlimited)
        self.assert_saved(self.incident(served, 43))

    def test_a_folder_that_may_not_be_written_is_named_and_tried_again(self):
        (self.folder / "incidents").mkdir(0o555)
        served = self.serve(preexec_fn=obey_permissions)
        self.assertIn("incidents is not a folder that can be written", served.process.stderr.readline())
        self.assertNotIn("See:", self.incident(served, 13))
        self.assertEqual(get(f"http://{served.instance}/healthz")[0], 200)
        (self.folder / "incidents").chmod(0o700)
        self.assert_saved(self.incident(served, 31))

    def test_a_clock_that_steps_back_stops_nothing(self):
        switch = stepping_clock(self)
        served = self.serve("--after", "0")
        before = self.incident(served, 13)
        self.wait_until(lambda: served.values("warpglass_dram_read_ratio"))
        switch.touch()
        self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 1000 kernels 1000000"))
        self.wait_until(lambda: sum(served.values("warpglass_kernel_duration_seconds_count")) > 500)
        after = self.incident(served, 31)
        first, second = (datetime.strptime(line.split("-")[-1][:15], "%Y%m%dT%H%M%S") for line in (before, after))
        self.assertLess(second, first)
        self.assert_saved(before)
        report = self.report(after.split()[-1])
        self.assertGreater(total(report, "kernels"), 0)
        self.assertLess(report["extent"]["to_us"], 1800e6)
        time.sleep(STALE_AFTER_SECONDS)
        self.wait_until(lambda: served.values("warpglass_dram_read_ratio"))

    def test_a_hangup_ends_it_unless_it_is_under_nohup(self):
        kept = self.serve(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        kept.process.send_signal(signal.SIGHUP)
        self.assert_saved(self.incident(kept, 13))
        ended = self.serve(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
        ended.process.send_signal(signal.SIGHUP)
        self.finish(ended.process)
