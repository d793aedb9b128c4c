"""Breakpoints, holds and the rest of the debug channel, on real processes."""

import os
import re
import signal

from harness import OPENCL_PIPELINE, SYSTEM_PYTHON, WARPGLASS, Case, cuda, needs_loadable_libraries, problems, total
from serving import ServeCase
from test_training import rows_of
from viewer import Viewer

GEMM = "_Z5sgemmPf"
# Each step logs a loss that grows with it, and a line on standard input ends the loop.
LOOP = """\
import select, signal, sys, warpglass
stop = []
signal.signal(signal.SIGTERM, lambda *_: stop.append("terminated"))
signal.signal(signal.SIGUSR1, lambda *_: None)
step = 0
while not stop and not select.select([sys.stdin], [], [], 0.004)[0]:
    step += 1
    warpglass.log(step=step, loss=step / 2)
print(*stop, "done")
"""


class NoPage(Case):
    def test_a_hold_is_printed_and_ends_by_itself(self):
        steps = f"device 0 rate 500 launches 5 name {GEMM} rate 100 launches 250 say done subscribe"
        report = self.record(cuda(steps), "--break", 'kernel ~ "gemm" and duration > 5ms')
        self.assertEqual(self.output.stdout, "done\nsubscribed\n")
        told = self.output.stderr
        self.assertEqual(told.count("after the hit, before cudaLaunchKernel"), 3, told)
        self.assertIn("kernel sgemm(float*), duration 10.0 ms", told)
        self.assertIn(f"cuda-gdb -ex 'set breakpoint pending on' -ex 'break {GEMM}' -ex run --args ", told)
        self.assertIn("was hit 250 times", told)
        self.assertEqual(total(report, "kernels"), 255)
        self.assertGreater(total(report, "unknown_us"), 0)
        self.assertNotIn("Scaled to the whole", told)

    @needs_loadable_libraries
    def test_a_line_is_found_in_an_unchanged_stack_and_a_missing_value_is_named(self):
        (self.folder / "train.py").write_text(LOOP)
        rules = ["--break", 'line == "train.py:6" and step > 100', "--break", "accuracy > 0"]
        process = self.start_run([SYSTEM_PYTHON, "train.py"], *rules)
        self.assertRegex(process.stderr.readline(), r"hit in process \d+: line train.py:6, step \d{3,}$")
        self.assertIn("before log step", process.stderr.readline())
        self.assertEqual(process.stderr.readline().split(), ["Stack", "<module>", "(train.py:8)"])
        process.stdin.close()
        self.assertIn("accuracy never had a value: the program must give it to warpglass.log", process.stderr.read())

    def test_save_writes_only_the_surrounding_seconds_and_replaces_nothing(self):
        (self.folder / "out.break-1.warp").write_text("mine")
        steps = "device 0 kernels 7 sleep 600 kernels 3 sleep 2300 name late kernels 1"
        self.record(cuda(steps), "--break", "idle > 500ms and idle < 2s", "--on-break", "save")
        self.assertEqual((self.folder / "out.break-1.warp").read_text(), "mine")
        saved = self.report("out.break-2.warp")
        self.assertEqual([row["count"] for row in saved["kernels"]], [10])
        self.assertRegex(problems(saved), r"Saved because breakpoint 1 .*: idle")

    def test_a_bad_rule_is_refused_before_the_program_starts(self):
        output = self.finish(self.start_run(cuda("say ran"), "--break", "los > 10"), 125)
        self.assertEqual(output.stdout, "")
        self.assertIn("did you mean loss?", output.stderr)


class Control:
    """A viewer of the debug channel."""

    def __init__(self, case, address):
        self.viewer = Viewer(case, address)
        self.viewer.send(type="subscribe", channels=["debug"])
        self.state = None

    def ask(self, **command):
        answer = self.viewer.ask("debug", command=command)
        return answer.get("result", answer)

    def do(self, **command):
        result = self.ask(**command)
        assert result == {"ok": True}, result

    def until(self, condition):
        while not (found := self.state and condition(self.state)):
            self.state = self.viewer.next("debug")["event"]
        return found

    def program(self):
        return self.until(lambda state: state["programs"])[0]

    def hold(self, condition=lambda hold: hold["stack"] or hold["stack_absent"]):
        return self.until(lambda state: [h for h in state["holds"] if h["state"] == "held" and condition(h)])[0]


class Run(Case):
    def serve_run(self, command, *flags):
        process = self.start_run(command, "--serve", *flags)
        self.address = re.search(r"http://\S+", process.stderr.readline())[0]
        return process, Control(self, self.address)

    def held_loop(self):
        (self.folder / "train.py").write_text(LOOP)
        process, control = self.serve_run([SYSTEM_PYTHON, "train.py"], "--break", "loss > 10")
        return process, control, control.hold()

    def test_an_opencl_program_is_held_shown_and_continued(self):
        process, control = self.serve_run([OPENCL_PIPELINE, "--steps", "60"], "--break", "blocks > 0")
        hold = control.hold()
        self.assertTrue(hold["before"].startswith("clEnqueue"))
        self.assertIn("has gone a little further", hold["note"])
        self.assertIn("main", [frame["function"] for frame in hold["stack"]])
        self.assertNotIn("libwarpglass", str(hold["stack"]))
        self.assertTrue(hold["kernels"] and sum(pool["bytes"] for pool in hold["memory"]) > 0)
        self.assertIsNone(hold["cuda_gdb"])
        control.do(type="remove_breakpoint", breakpoint=1)
        control.do(type="continue")
        self.finish(process)
        self.assert_nothing_lost(self.report())

    def test_a_step_lets_so_many_cuda_launches_through(self):
        _, control = self.serve_run(cuda("device 0 rate 200 launches 1000000"))
        pid = control.program()["pid"]
        self.addCleanup(os.kill, pid, signal.SIGKILL)
        self.assertIn("has not stopped", control.ask(type="step", pid=pid)["message"])
        control.do(type="hold", pid=pid)
        first = hold = control.hold()

        def launched(hold):
            return sum(kernel["start_ns"] > first["time_ns"] for kernel in hold["kernels"])

        for count, wanted in ((3, 3), (1, 4)):
            control.do(type="step", pid=pid, count=count)
            stop = hold["time_ns"]
            hold = control.hold(
                lambda each, stop=stop, least=wanted: each["time_ns"] > stop and launched(each) >= least
            )
            self.assertEqual((launched(hold), hold["before"]), (wanted, "cudaLaunchKernel"))

    def test_cuda_is_not_held_while_another_profiler_has_its_callbacks(self):
        process, control = self.serve_run(cuda("device 0 subscribe listen launches 3 say done"))
        self.expect_line(process, "subscribed")
        control.do(type="hold", pid=control.program()["pid"])
        control.until(lambda state: "has CUPTI's callbacks" in str(state["holds"]))
        self.assertEqual(self.finish(process, text="\n").stdout, "done\n")

    def test_detaching_and_switching_a_source_off_are_recorded_as_coverage(self):
        process, control = self.serve_run(
            cuda("device 0 kernels 1 say ready listen kernels 20 say off listen kernels 300")
        )
        self.expect_line(process, "ready")
        pid = control.program()["pid"]
        control.do(type="set_source", source="sensors", on=False)
        for tracing, line in (("off", "off"), ("on", None)):
            control.do(type="set_tracing", pid=pid, tracing=tracing)
            control.until(lambda state, on=tracing == "on": state["programs"][0]["is_traced"] == on)
            print(file=process.stdin, flush=True)
            if line:
                self.expect_line(process, line)
        self.finish(process)
        self.assertEqual(total(self.report(), "kernels"), 301)
        off = rows_of(self, "SELECT kind FROM coverage JOIN sources ON sources.id = source WHERE state = 'off'")
        self.assertEqual({kind for (kind,) in off}, {"trace", "sensors"})

    @needs_loadable_libraries
    def test_the_read_only_token_and_bad_commands_control_nothing(self):
        process, control, hold = self.held_loop()
        watcher = Control(self, re.sub("token=.*", "token=" + control.viewer.hello["read_only_token"], self.address))
        self.assertEqual(watcher.hold()["pid"], hold["pid"])
        self.assertEqual(watcher.ask(type="continue")["code"], "forbidden")
        for command, complaint in (
            ({"type": "exec"}, "'type' must be one of"),
            ({"type": "continue", "pid": "all"}, "'pid' must be a number"),
            ({"type": "hold", "pid": os.getpid()}, "has no tracer"),
            ({"type": "set_source", "source": "trace"}, "'on' must be"),
            ({"type": "add_breakpoint", "rule": "loss >", "action": "mark"}, "column 7"),
            ({"type": "launch", "device": "opencl:0", "kernel": "/bin/true", "size": 1}, "no probe kernel"),
            ({"type": "launch", "device": "opencl:0", "kernel": "fp32", "size": 10**9}, "must be from 1 to"),
        ):
            self.assertIn(complaint, control.ask(**command)["message"])
        control.do(type="step", pid=hold["pid"])
        control.do(type="continue", pid=hold["pid"])
        self.assertEqual(self.finish(process, text="\n").stdout, "done\n")

    @needs_loadable_libraries
    def test_the_program_goes_on_when_the_recorder_is_killed(self):
        process, _, _ = self.held_loop()
        process.kill()
        self.assertEqual(self.finish(process, -signal.SIGKILL, "\n").stdout, "done\n")

    @needs_loadable_libraries
    def test_a_signal_that_the_program_handles_ends_the_hold_only_if_it_asks_for_the_end(self):
        process, control, hold = self.held_loop()
        os.kill(hold["pid"], signal.SIGUSR1)
        control.do(type="step", pid=hold["pid"])
        later = control.hold(lambda each: each["values"] != hold["values"])
        self.assertEqual(later["values"][1], {"name": "step", "value": hold["values"][1]["value"] + 1})
        os.kill(hold["pid"], signal.SIGTERM)
        self.expect_line(process, "terminated done")

    @needs_loadable_libraries
    def test_a_signal_with_no_handler_kills_a_held_program(self):
        process, _, _ = self.held_loop()
        process.send_signal(signal.SIGHUP)
        self.finish(process, -signal.SIGHUP)


class Serve(ServeCase):
    @needs_loadable_libraries
    def test_a_program_under_env_is_held_saved_and_let_go_when_the_server_ends(self):
        (self.folder / "train.py").write_text(LOOP)
        program = self.start(WARPGLASS, "env", "--", SYSTEM_PYTHON, "train.py")
        served = self.serve("--break", "loss > 10")
        control = Control(self, served.address)
        hold = control.hold()
        self.assertEqual((hold["pid"], hold["stack"][0]["line"]), (program.pid, 8))
        control.do(type="add_breakpoint", rule="step > 0", action="save", pid=program.pid)
        control.do(type="step", pid=program.pid)
        path = control.until(lambda state: state["hits"][0]["recording"])
        self.assertIn("breakpoint 2 (step > 0)", problems(self.report(path)))
        served.process.kill()
        self.assertEqual(self.finish(program, text="\n").stdout, "done\n")

    def test_probe_kernels_arrive(self):
        control = Control(self, self.serve(env={"STAND_IN_GPUS": "0"}).address)
        control.do(type="find_devices")
        device = control.until(lambda state: state["probe"]["devices"])[0]["id"]
        self.assertIn("no such device", control.ask(type="launch", device="--json", kernel="fp32", size=1)["message"])
        control.do(type="add_breakpoint", rule='kernel == "nothing"', action="mark")
        control.do(type="launch", device=device, kernel="launch", size=40)
        done = control.until(lambda state: [each for each in state["probe"]["launches"] if each["message"]])[0]
        self.assertEqual((done["state"], done["message"][:14]), ("done", "40 launches in"))
        control.until(lambda state: state["breakpoints"][0]["hits"] == 40)
