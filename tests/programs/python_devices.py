"""Devices in the Python package. It needs the stand-in NVML, and a WARPGLASS_SYSROOT that it may write to."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import unittest
from pathlib import Path

import warpglass

PATIENCE = 120
CARD = Path(os.environ["WARPGLASS_SYSROOT"], "sys/class/drm/card0/device")


def output_of(code, **env):
    """The stand-ins read their variables once."""
    command = [sys.executable, "-B", "-c", f"import warpglass\n{code}"]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=PATIENCE, check=False)
    return (done.stdout + done.stderr).strip()


def write(name, text):
    (CARD / name).parent.mkdir(parents=True, exist_ok=True)
    (CARD / "draft").write_text(f"{text}\n")
    (CARD / "draft").rename(CARD / name)


class Snapshots(unittest.TestCase):
    def test_an_absent_reading_keeps_its_reason(self):
        machine = warpglass.health()
        gpu, cpu = machine.devices
        self.assertEqual((machine.status, gpu.vendor, gpu.score, cpu.kind), ("healthy", "nvidia", 1, "cpu"))
        self.assertEqual(gpu.sensors["power_limit_watts"], 700)
        self.assertEqual((gpu.sensors["fan_pct"], gpu.absent["fan_pct"]), (None, "unsupported"))
        self.assertEqual(json.loads(machine.json())["devices"][0], gpu.details)

    def test_a_sick_gpu_has_findings(self):
        look = "gpu = warpglass.devices()[0]; print(gpu.status, gpu.findings[0].status, bool(gpu.findings[0].action))"
        self.assertEqual(output_of(look, STAND_IN_READINGS="field145=1"), "critical critical True")


class Picking(unittest.TestCase):
    PICK = "gpu = warpglass.pick_device(); print(gpu.index, gpu.cuda_ordinal())"

    def test_takes_the_idle_one_and_knows_cuda_s_number(self):
        three = {"STAND_IN_GPUS": "3", "STAND_IN_READINGS": "memory_used=0,busy=90,busy=0:gpu=2,busy=40:gpu=1"}
        self.assertEqual(output_of(self.PICK, **three), "2 2")
        self.assertEqual(output_of(self.PICK, **three, CUDA_VISIBLE_DEVICES="1,0"), "1 0")
        # CUDA counts these backwards, so its 1 and 2 are NVML's 1 and 0.
        self.assertEqual(output_of(self.PICK, **three, STAND_IN_MIXED="1"), "2 0")
        self.assertEqual(output_of(self.PICK, **three, STAND_IN_MIXED="1", CUDA_VISIBLE_DEVICES="2,1"), "1 1")

    def test_says_why_none_fits(self):
        three = {"STAND_IN_GPUS": "3", "STAND_IN_READINGS": "field145=1:gpu=1", "CUDA_VISIBLE_DEVICES": "1,2"}
        self.assertRegex(
            output_of("warpglass.pick_device(least_free_bytes=100e9)", **three),
            r"UnavailableError.*GPU 0 is not in CUDA_VISIBLE_DEVICES; GPU 1 has the status critical.*GPU 2 has .* free",
        )
        machine = warpglass.health()
        with self.assertRaisesRegex(warpglass.UnavailableError, "no GPU of intel"):
            machine.pick(vendor="intel")
        with self.assertRaisesRegex(warpglass.InputError, "nvidia"):
            machine.pick(vendor="nvida")
        with self.assertRaisesRegex(warpglass.UnavailableError, "CUDA does not show"):
            machine.devices[-1].cuda_ordinal()


class Changes(unittest.TestCase):
    def setUp(self):
        write("uevent", "DRIVER=amdgpu\nPCI_ID=1002:7550\nPCI_SLOT_NAME=0000:03:00.0")
        write("hwmon/hwmon1/temp1_crit", 100_000)
        write("hwmon/hwmon1/temp1_input", 40_000)
        self.addCleanup(shutil.rmtree, CARD.parent)
        self.monitor = warpglass.Monitor()
        self.addCleanup(self.monitor.close)

    def test_are_told_until_cancelled_even_after_a_listener_fails(self):
        first, second, failures = queue.Queue(), queue.Queue(), []
        self.addCleanup(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = lambda failure: failures.append(failure.exc_type)
        self.monitor.on_change(lambda change: 1 / 0)
        with self.monitor.on_change(first.put):
            self.monitor.on_change(second.put)
            write("hwmon/hwmon1/temp1_input", 99_000)
            change = second.get(timeout=PATIENCE)
        self.assertEqual((change.before.status, change.after.status), ("healthy", "warning"))
        self.assertEqual((change.after.findings[0].cause, first.get_nowait()), ("thermal-margin", change))
        write("power/runtime_status", "suspended")
        self.assertEqual(second.get(timeout=PATIENCE).after.state, "asleep")
        self.assertTrue(first.empty())
        self.assertEqual(failures, [ZeroDivisionError] * 2)

    def test_a_listener_may_close_its_monitor(self):
        closed = threading.Event()
        self.monitor.on_change(lambda change: (self.monitor.snapshot(), self.monitor.close(), closed.set()))
        write("hwmon/hwmon1/temp1_input", 99_000)
        self.assertTrue(closed.wait(PATIENCE))
        with self.assertRaisesRegex(warpglass.Error, "the monitor is closed"):
            self.monitor.snapshot()

    def test_a_program_may_fork_and_end_with_a_monitor_running(self):
        program = """
import os
monitor = warpglass.Monitor()
monitor.on_change(print)
if os.fork() == 0:
    try:
        monitor.snapshot()
    except warpglass.Error as error:
        print(error, len(warpglass.devices()))
else:
    print(os.wait()[1])
"""
        output = output_of(program, PYTHONWARNINGS="ignore")
        self.assertEqual(output, "a monitor does not survive a fork; start another in the child 3\n0")


unittest.main()
