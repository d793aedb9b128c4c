"""Runs the built product as its user would. CTest passes the build folder in WARPGLASS_BUILD."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WARPGLASS_BUILD", ROOT / "build"))
DATA = Path(os.environ.get("WARPGLASS_TEST_DATA", ROOT.parent / "shared"))
WARPGLASS = BUILD / "bin/warpglass"
TRACER = BUILD / "lib/warpglass/libwarpglass-tracer.so"
CUDA_PROGRAM = BUILD / "testing/cuda_program"
EMULATED_GPU = BUILD / "testing/emulated_gpu"  # for LD_LIBRARY_PATH
OPENCL_PIPELINE = BUILD / "examples/opencl_pipeline"
UPLOAD_RECORDING = ROOT / "tests/fixtures/h100/pageable-upload.cupti.xz"
SYSTEM_PYTHON = "/usr/bin/python3"
# The Python that `./dev test` installs, with SciPy, PyTorch and the other peers.
PYTHON = Path(os.environ.get("WARPGLASS_PYTHON", Path.home() / ".cache/warpglass-dev/python/bin/python"))
PATIENCE = 120
INHERITED = ("PATH", "HOME", "LSAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
SANITIZER_RUNTIME = os.environ.get("WARPGLASS_SANITIZER_RUNTIME")
HAS_THREAD_SANITIZER = "TSAN_OPTIONS" in os.environ
FOREIGN_PROGRAM = "a program that we did not build cannot load a library that has ThreadSanitizer"

needs_loadable_libraries = unittest.skipIf(HAS_THREAD_SANITIZER, FOREIGN_PROGRAM)
needs_data = unittest.skipUnless((DATA / "recordings").is_dir(), "the large test data is not here; see CONTRIBUTING.md")
needs_kernels = unittest.skipUnless(EMULATED_GPU.is_dir(), "this build has no kernels: it found no CUDA toolkit")


def needs_modules(*names):
    """Skips unless PYTHON has them."""
    check = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
    found = PYTHON.exists() and subprocess.run([PYTHON, "-c", check, *names], check=False).returncode == 0
    return unittest.skipUnless(found, f"{PYTHON} lacks {' or '.join(names)}")


def cuda(steps):
    """A command for the stand-in CUDA program; tests/stand_ins/README.md lists the steps."""
    return [CUDA_PROGRAM, *steps.split()]


def named(rows, name):
    (row,) = (row for row in rows if row["name"] == name)
    return row


def total(report, key):
    return sum(device[key] for device in report["devices"])


def problems(report):
    return "\n".join(f"{problem['detail']} {problem['fix']}" for problem in report["loss"]["problems"])


class Case(unittest.TestCase):
    """Works in a folder of its own, on a machine with one stand-in GPU."""

    has_gpu = True

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        # A root with no sys/ hides this machine's own cards.
        root = tempfile.TemporaryDirectory()
        self.addCleanup(root.cleanup)
        self.root = Path(root.name)
        (self.root / "proc").symlink_to("/proc")
        self.environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        if SANITIZER_RUNTIME:
            # Programs that we did not build need it to load our libraries, and their leaks are not ours.
            leaks = f"detect_leaks=0:include_if_exists={ROOT}/tests/sanitizers/%b.options"
            self.environment["ASAN_OPTIONS"] = f"{os.environ.get('ASAN_OPTIONS', '')}:{leaks}"
            self.environment["LD_PRELOAD"] = f"{SANITIZER_RUNTIME} libstdc++.so.6"
        self.environment |= {
            "LD_LIBRARY_PATH": str(BUILD / "testing/stand_ins"),
            "STAND_IN_GPUS": "1" if self.has_gpu else "0",
            "WARPGLASS_NAMESPACE": self.folder.name,
            "WARPGLASS_SYSROOT": str(self.root),
            "XDG_CACHE_HOME": str(BUILD / "testing/cache"),
        }

    def start(self, *command, env=None, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.environment | (env or {}),
            text=True,
            **pipes | options,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, text=None):
        out, err = process.communicate(text, timeout=PATIENCE)
        if "undefined symbol: __tsan" in (err or ""):
            self.skipTest(FOREIGN_PROGRAM)
        self.assertEqual(process.returncode, status, err)
        return subprocess.CompletedProcess(process.args, status, out, err)

    def warpglass(self, *words, status=0, **options):
        return self.finish(self.start(WARPGLASS, *words, **options), status)

    def start_run(self, command, *flags, **options):
        return self.start(WARPGLASS, "run", "-o", "out.warp", *flags, "--", *command, **options)

    def report(self, path="out.warp"):
        return json.loads(self.warpglass("report", "--json", path).stdout)

    def record(self, command, *flags, status=0, **options):
        """Gives the report, and leaves what the run printed in `self.output`."""
        self.output = self.finish(self.start_run(command, *flags, **options), status)
        return self.report()

    def expect_line(self, process, line):
        self.assertEqual(process.stdout.readline(), line + "\n")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.05)

    def kernels_so_far(self, path="out.warp"):
        result = subprocess.run([WARPGLASS, "report", "--json", self.folder / path], capture_output=True, check=False)
        return total(json.loads(result.stdout), "kernels") if result.returncode == 0 else 0

    def assert_nothing_lost(self, report):
        loss = report["loss"]
        lost = [loss[key] for key in ("dropped_events", "unreadable_events", "untimed_events", "truncated", "untraced")]
        self.assertFalse(any(lost), loss)
