"""Verdicts on live programs. Only plants that hold on a busy machine are here; `./dev bench plants` has them all."""

import signal

from harness import OPENCL_PIPELINE, ROOT, SYSTEM_PYTHON, Case, needs_loadable_libraries

ENDLESS = """
import numpy as np, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
code = "kernel void spin(global volatile int* flag, int n) { while (n > 5 && !*flag); }"
spin = cl.Program(context, code).build().spin
flag = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(1, np.int32))
for step in range(10):
    spin(queue, (1,), None, flag, np.int32(step))
    queue.finish()
"""


def line_of(text, part):
    return next(number for number, line in enumerate(text.splitlines(), 1) if part in line)


class Verdicts(Case):
    has_gpu = False

    def finding(self, report, cause):
        (finding,) = (each for each in report["findings"] if each["cause"] == cause)
        return finding

    def test_a_slow_python_function_is_a_host_stall_at_its_line(self):
        script = ROOT / "examples/blur.py"
        where = self.finding(self.record([SYSTEM_PYTHON, script, "--steps", "12"]), "host-stall")["where"]
        line = line_of(script.read_text(), "return [sum(")
        self.assertEqual(where, {"file": str(script), "line": line, "function": "decode_row"})

    def test_a_failed_call_has_its_line(self):
        (self.folder / "greedy.py").write_text(
            source := ENDLESS.replace("for step", "cl.Buffer(context, 1, 2**50)\nfor step")
        )
        where = self.finding(self.record([SYSTEM_PYTHON, "greedy.py"], status=1), "failed-call")["where"]
        self.assertEqual(where["line"], line_of(source, "2**50"))

    def test_kept_buffers_are_growth(self):
        self.finding(self.record([OPENCL_PIPELINE, "--plant", "memory-growth"]), "memory-growth")

    @needs_loadable_libraries
    def test_a_hang_is_found_while_the_program_still_runs(self):
        (self.folder / "endless.py").write_text(ENDLESS)
        process = self.start_run([SYSTEM_PYTHON, "endless.py"])
        self.wait_until(lambda: self.kernels_so_far() == 6)
        self.wait_until(lambda: any(each["cause"] == "hang" for each in self.report()["findings"]))
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertEqual(self.finding(self.report(), "hang")["where"]["line"], line_of(ENDLESS, "finish"))
