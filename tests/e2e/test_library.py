"""The public headers, the Python package, and the samples in their manuals."""

import re
import shutil

from harness import BUILD, EMULATED_GPU, PYTHON, ROOT, SYSTEM_PYTHON, WARPGLASS, Case, needs_kernels, needs_modules

INCLUDE = ROOT / "include"
LIBRARY = BUILD / "lib/warpglass"
RECORDING = ROOT / "tests/fixtures/format-1.warp"
PACKAGE = {"PYTHONPATH": str(LIBRARY / "python"), "WARPGLASS": str(WARPGLASS), "RECORDING": str(RECORDING)}
STRICT = ("-fsyntax-only", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror", f"-I{INCLUDE}")


def samples_in(page, language):
    samples = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    assert samples, f"{page} has no samples in {language}"
    return samples


def run_program(case, name, *classes, python=PYTHON, **env):
    case.finish(case.start(python, "-B", ROOT / "tests/programs" / name, *classes, env=PACKAGE | env))


class Headers(Case):
    def compile_each(self, pattern, *compiler):
        for header in INCLUDE.glob(f"warpglass/{pattern}"):
            with self.subTest(header.name):
                self.finish(self.start(*compiler, *STRICT, "-"), text=f"#include <warpglass/{header.name}>\n")

    def test_each_c_header_is_c99(self):
        self.compile_each("*.h", "cc", "-x", "c", "-std=c99")

    def test_each_cpp_header_stands_alone_in_cpp17(self):
        self.compile_each("*.hpp", "c++", "-x", "c++", "-std=c++17")

    def test_the_library_exports_what_is_declared_and_nothing_else(self):
        texts = "".join(header.read_text() for header in INCLUDE.glob("warpglass/*.h"))
        declared = set(re.findall(r"^WARPGLASS_API [^(]*?(\w+)[(;]", texts, re.MULTILINE))
        symbols = self.finish(self.start("nm", "-D", "--defined-only", "-j", LIBRARY / "libwarpglass.so")).stdout
        self.assertEqual(set(symbols.split()), declared)

    def test_the_manual_quotes_the_example(self):
        def words(text):
            return " ".join(text.split())

        for language, file in (("cpp", "tour.cpp"), ("c", "health.c"), ("cmake", "CMakeLists.txt")):
            for sample in samples_in("library.md", language):
                self.assertIn(words(sample), words((ROOT / "examples/library" / file).read_text()))


class WithoutNumPy(Case):
    def test_importing_loads_nothing_heavy(self):
        look = "import sys, warpglass; print(*sys.modules, open('/proc/self/maps').read())"
        loaded = self.finish(self.start(SYSTEM_PYTHON, "-S", "-B", "-c", look, env=PACKAGE)).stdout
        self.assertNotRegex(loaded, r"numpy|pandas|warpglass\._(recording|monitor)|libwarpglass\.so")

    def test_devices(self):
        run_program(self, "python_devices.py", python=SYSTEM_PYTHON)


@needs_modules("numpy", "pandas")
class Recordings(Case):
    def test_the_package(self):
        run_program(self, "python_recordings.py")


@needs_modules("numpy", "scipy")
class Signals(Case):
    def test_on_the_host(self):
        run_program(self, "python_signals.py", "Transforms", "Inputs", LD_LIBRARY_PATH="", CUDA_VISIBLE_DEVICES="")

    @needs_kernels
    def test_on_a_gpu(self):
        run_program(self, "python_gpu_arrays.py", LD_LIBRARY_PATH=str(EMULATED_GPU))


@needs_modules("numpy", "pandas", "scipy", "torch")
class WithPyTorch(Case):
    def test_tensors(self):
        run_program(self, "python_signals.py", "Tensors")

    def test_the_samples_of_the_manual_run(self):
        shutil.copy(RECORDING, self.folder / "train.warp")
        self.finish(self.start(PYTHON, "-B", "-", env=PACKAGE), text="\n".join(samples_in("python.md", "python")))
