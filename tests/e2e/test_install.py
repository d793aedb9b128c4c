"""An installation, used from elsewhere, and the reference that is made from the commands' tables."""

import json
import os
import shutil
import sys
import unittest

from harness import BUILD, OPENCL_PIPELINE, ROOT, SYSTEM_PYTHON, WARPGLASS, Case, needs_loadable_libraries, total

RECORDING = ROOT / "tests/fixtures/format-1.warp"
CONSUMER = """
cmake_minimum_required(VERSION 3.16)
project(consumer CXX)
find_package(warpglass 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE warpglass::warpglass)
"""
RANGE = """
#include <warpglass/warpglass.h>
int main() { warpglass_range_end(warpglass_range_begin(warpglass_name_of("from outside"))); }
"""


class Installed(Case):
    has_gpu = False

    def succeed(self, *command):
        return self.finish(self.start(*command)).stdout

    @needs_loadable_libraries
    def test_a_moved_installation_profiles_and_can_be_linked(self):
        self.succeed("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        (self.folder / "CMakeLists.txt").write_text(CONSUMER)
        (self.folder / "main.cpp").write_text(RANGE)
        self.succeed("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", ".")
        self.succeed("cmake", "--build", "out")
        self.succeed(prefix / "bin/warpglass", "run", "-o", "out.warp", "--", "out/consumer")
        self.warpglass("export", "out.warp", "-o", "out.json")
        events = json.loads((self.folder / "out.json").read_text())["traceEvents"]
        self.assertIn("from outside", [event.get("name") for event in events])

    @unittest.skipUnless(shutil.which("patchelf") and shutil.which("dpkg-query"), "gathering needs patchelf and Debian")
    def test_gathered_libraries_do_not_meet_those_of_the_host_program(self):
        prefix = self.folder / "gathered"
        for part in ([], ["--component", "third_party"]):
            self.succeed("cmake", "--install", BUILD, "--prefix", prefix, *part)
        look = "import hashlib, sqlite3, warpglass; warpglass.devices(); print(open('/proc/self/maps').read())"
        self.environment["PYTHONPATH"] = str(prefix / "lib/warpglass/python")
        mapped = self.succeed(SYSTEM_PYTHON, "-B", "-c", look)
        self.assertRegex(mapped, r"third_party/libcrypto-warpglass\.so")
        self.assertRegex(mapped, r"third_party/libsqlite3-warpglass\.so")
        self.assertIn("small-grid", self.succeed(prefix / "bin/warpglass", "report", RECORDING))

    @needs_loadable_libraries
    def test_the_example_of_the_library_builds_and_uses_each_part(self):
        prefix = self.folder / "installed"
        self.succeed("cmake", "--install", BUILD, "--prefix", prefix)
        self.succeed("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", ROOT / "examples/library")
        self.succeed("cmake", "--build", "out")
        self.assertIn("Use the CPU: 1 GPU is wanted, and 0 are fit", self.succeed("out/tour", RECORDING))

        self.environment["STAND_IN_GPUS"] = "1"
        self.assertIn("NVIDIA H100 80GB HBM3 is healthy\n", self.succeed("out/health"))
        output = self.succeed("out/tour", RECORDING)
        for line in ("Use CUDA device 0", "small-grid: ", "The longest span is cudaMalloc", "The peak is at 125000 Hz"):
            self.assertIn(line, output)
        self.assertEqual((self.folder / "spectrogram.png").read_bytes()[:4], b"\x89PNG")
        self.assertIn("<title>format-1.warp", (self.folder / "report.html").read_text())

    def test_the_wheel_gives_the_command_and_the_package(self):
        wheel = self.succeed(sys.executable, "-B", ROOT / "packaging/wheel/backend.py", BUILD, ".").splitlines()[-1]
        self.succeed(sys.executable, "-m", "venv", "venv")
        self.succeed("venv/bin/pip", "install", "--no-index", "--disable-pip-version-check", wheel)
        self.succeed("venv/bin/warpglass", "run", "-o", "out.warp", "--", OPENCL_PIPELINE, "--steps", "3")
        self.assertGreater(total(self.report(), "kernels"), 0)
        self.succeed("venv/bin/python", "-c", "import warpglass; warpglass.log(loss=1)")
        # There is no NumPy here.
        use = "import warpglass as w; print(w.devices()[-1].kind, w.open('out.warp').kernels[0].count > 0)"
        self.assertEqual(self.succeed("venv/bin/python", "-c", use), "cpu True\n")

        # The program must not notice that Python started the recorder.
        look = ("sh", "-c", "grep SigIgn /proc/self/status; echo $LC_CTYPE")
        self.assertEqual(self.succeed("venv/bin/warpglass", "run", "-o", "sh.warp", "--", *look), self.succeed(*look))


class Reference(Case):
    def test_the_page_of_commands_is_current(self):
        page = ROOT / "docs/commands.md"
        manual = self.warpglass("manual").stdout
        if os.environ.get("WARPGLASS_UPDATE_GOLDEN"):
            page.write_text(manual)
        self.assertEqual(page.read_text(), manual, "set WARPGLASS_UPDATE_GOLDEN=1 to rewrite the page")

    def test_the_man_page_has_the_options(self):
        self.assertIn("\\-\\-fail\\-if\\-slower", self.warpglass("manual", "--man").stdout)

    def completions(self, *words):
        script = """
            source <("$0" completions bash)
            COMP_WORDS=(warpglass "$@") COMP_CWORD=$#
            _warpglass warpglass "${@: -1}"
            echo "${COMPREPLY[@]}"
        """
        return self.finish(self.start("bash", "-c", script, WARPGLASS, *words)).stdout.split()

    def test_bash_completes_commands_and_their_flags(self):
        self.assertEqual(self.completions("re"), ["record", "report"])
        self.assertEqual(self.completions("signal", "ps"), ["psd"])
        self.assertEqual(self.completions("signal", "scan", "x.cu8", "--ann"), ["--annotate"])
        self.assertEqual(self.completions("run", "--", "python", "--o"), [])

    def test_a_slip_gets_a_suggestion(self):
        for words, fix in [
            ("reprot x", "did you mean report?"),
            ("signal spectogram x", "did you mean signal spectrogram?"),
            ("python train.py", "warpglass run -- PROGRAM"),
            ("diff a b --fail-if-slow=5", "did you mean --fail-if-slower?"),
            ("report x --zzzzzz", "see warpglass report --help"),
        ]:
            self.assertIn(fix, self.warpglass(*words.split(), status=2).stderr)

    def test_an_unknown_shell_or_command_is_named(self):
        self.assertIn("no completions for csh", self.warpglass("completions", "csh", status=2).stderr)
        self.assertIn("unknown command signal fft", self.warpglass("signal", "fft", status=2).stderr)
