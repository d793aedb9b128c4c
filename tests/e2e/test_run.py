"""`run` around programs that end badly, and in places that make recording hard."""

import os
import resource
import shlex
import shutil
import signal
import subprocess
import unittest

from harness import BUILD, SYSTEM_PYTHON, WARPGLASS, Case, cuda, needs_loadable_libraries, problems, total

CHECKPOINTER = """
import signal, subprocess, sys, time
got = []
for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGINT):
    signal.signal(number, lambda number, _: got.append(signal.Signals(number).name))
print("ready", flush=True)
while not got:
    time.sleep(0.01)
time.sleep(0.5)
subprocess.run(sys.argv[1:])
print(*got)
sys.exit(7)
"""

CAN_UNSHARE = subprocess.run("unshare -rmpf --mount-proc true", shell=True, capture_output=True).returncode == 0


class Mistakes(Case):
    def test_record_says_what_was_meant_by_a_command_or_a_pid(self):
        self.assertIn(
            "fix: warpglass run -- ./app -n 3", self.warpglass("record", "--", "./app", "-n", "3", status=2).stderr
        )
        self.assertIn("fix: warpglass record --pid 4242", self.warpglass("record", "4242", status=2).stderr)

    def test_options_that_will_not_do_what_they_seem_to_are_pointed_out(self):
        said = self.warpglass("run", "-o", "trace.json", "--on-break", "save", "--", "true").stderr
        self.assertIn("trace.json is a .warp recording", said)
        self.assertIn("--on-break does nothing without a rule", said)

    def test_a_scripts_name_is_kept_in_any_alphabet(self):
        self.assertIn("Saved 训练_1.warp", self.warpglass("run", "--", "true", "训练 1.py").stderr)

    def test_two_runs_in_one_report_are_sent_to_diff(self):
        for name in ("a.warp", "b.warp"):
            self.record(cuda("device 0 kernels 20"))
            (self.folder / "out.warp").rename(self.folder / name)
        self.assertIn("warpglass diff a.warp b.warp", self.warpglass("report", "a.warp", "b.warp").stderr)
        self.assertEqual(self.warpglass("report", "a.warp").stderr, "")


class Endings(Case):
    def test_streams_arguments_and_status_pass_through(self):
        script = 'read line; echo "$line" "$@"; echo oops >&2; exit 42'
        process = self.start(WARPGLASS, "run", "sh", "-c", script, "sh", "[a,b]", "--", "--help", "report", "")
        result = self.finish(process, 42, "hello\n")
        self.assertEqual(result.stdout, "hello [a,b] -- --help report \n")
        self.assertTrue(result.stderr.startswith("oops\n"))
        self.assertEqual(self.report("sh.warp")["processes"][0]["exit_code"], 42)

    def test_the_program_inherits_no_mask_and_no_descriptor_of_ours(self):
        command = ["sh", "-c", "grep -E 'SigBlk|SigIgn' /proc/self/status; ls /proc/self/fd"]
        self.record(command)
        self.assertEqual(self.output.stdout, self.finish(self.start(*command)).stdout)

    def test_a_crash_or_a_kill_leaves_a_recording_with_its_tail_flagged(self):
        for number in (signal.SIGSEGV, signal.SIGKILL):
            with self.subTest(number.name):
                process = self.start_run(cuda(f"device 0 kernels {number} listen signal {number}"))
                self.wait_until(lambda number=number: self.kernels_so_far() == number)
                self.finish(process, -number, "\n")
                report = self.report()
                self.assertEqual(report["processes"][0]["exit_signal"], number)
                self.assertTrue(report["loss"]["truncated"])

    def test_an_exec_stays_one_process(self):
        report = self.record(cuda("device 0 kernels 3 exec") + cuda("device 0 name after kernels 4 exit 5"), status=5)
        self.assertEqual(len(report["processes"]), 1)
        self.assertIn(("after", 4), [(kernel["name"], kernel["count"]) for kernel in report["kernels"]])
        self.assertTrue(report["loss"]["truncated"])

    def test_ctrl_c_ends_the_program_and_still_gives_a_report(self):
        process = self.start_run(cuda("device 0 kernels 3 sleep 100000"), start_new_session=True)
        self.wait_until(lambda: self.kernels_so_far() == 3)
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("Saved out.warp", self.finish(process, -signal.SIGINT).stderr)
        self.assertTrue(self.report()["loss"]["truncated"])

    def test_a_signal_arrives_once_and_recording_goes_on(self):
        for send, number in ((os.kill, signal.SIGTERM), (os.kill, signal.SIGUSR1), (os.killpg, signal.SIGTERM)):
            with self.subTest(f"{send.__name__} {number.name}"):
                command = [SYSTEM_PYTHON, "-c", CHECKPOINTER, *cuda("device 0 kernels 6")]
                process = self.start_run(command, start_new_session=True)
                self.expect_line(process, "ready")
                send(process.pid, number)
                self.assertEqual(self.finish(process, 7).stdout, number.name + "\n")
                self.assertEqual(total(self.report(), "kernels"), 6)

    def test_a_killed_recorder_leaves_the_program_running_and_the_file_readable(self):
        process = self.start_run(cuda("device 0 kernels 3 listen rate 1000000 kernels 500000 say done"))
        self.wait_until(lambda: self.kernels_so_far() == 3)
        process.kill()
        self.assertEqual(self.finish(process, -signal.SIGKILL, "\n").stdout, "done\n")
        report = self.report()
        self.assertEqual((total(report, "kernels"), report["loss"]["truncated"]), (3, True))

    def test_our_own_failures_are_those_of_env(self):
        (self.folder / "data").write_text("")
        self.assertIn("No such file", self.warpglass("run", "--", "no-such-program", status=127).stderr)
        self.assertIn("Permission denied", self.warpglass("run", "--", "./data", status=126).stderr)
        self.assertIn("--counter-rate", self.warpglass("run", "--counter-rate", "fast", "true", status=125).stderr)
        self.assertIn("unknown option --fast", self.warpglass("run", "--fast", "true", status=125).stderr)
        self.assertEqual(os.listdir(self.folder), ["data"])


class Places(Case):
    def test_the_output_never_destroys_another_kind_of_file(self):
        (self.folder / "train.py").write_text("print(1)\n")
        result = self.warpglass("run", "-o", "train.py", "--", "touch", "ran", status=125)
        self.assertIn("not a recording", result.stderr)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["print(1)\n"])

    def test_default_names_never_clash(self):
        for _ in range(2):
            self.warpglass("run", "true")
        for rank in "01":
            ranked = {"SLURM_JOB_ID": "77", "SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": "2"}
            self.warpglass("run", "-o", "runs/%j/train.warp", "--", *cuda("device 0 kernels 2"), env=ranked)
        found = sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*.warp"))
        self.assertEqual(found, ["runs/77/train-rank0.warp", "runs/77/train-rank1.warp", "true-2.warp", "true.warp"])
        self.assertEqual(total(self.report("runs/77"), "kernels"), 4)

    def test_a_full_disk_costs_events_and_not_the_program(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

        report = self.record(cuda("device 0 kernels 200000 say done"), preexec_fn=limit_files)
        self.assertEqual(self.output.stdout, "done\n")
        self.assertIn("out.warp is incomplete", self.output.stderr)
        self.assertGreater(report["loss"]["dropped_events"], 0)

    @unittest.skipUnless(CAN_UNSHARE, "this machine allows no namespaces")
    def test_as_first_process_of_a_read_only_container_without_shared_memory(self):
        run = shlex.join(map(str, [WARPGLASS, "run", "--", *cuda("device 0 kernels 12 exit 9")]))
        seal = f"for at in /dev/shm /tmp {self.folder}; do mount --rbind $at $at; mount -o remount,bind,ro $at; done"
        script = f"{seal}; cd {self.folder}; exec {run}"
        result = self.finish(self.start("unshare", "-rmpf", "--mount-proc", "sh", "-c", script), 9)
        self.assertIn("the recording will not be saved", result.stderr)
        self.assertRegex(result.stderr, r"scale .* 12 ")

    def test_a_wrapper_gets_the_command_that_works(self):
        (self.folder / "srun").symlink_to(shutil.which("true"))
        self.record(["./srun", "-N", "2", "--gpus=8", "python", "my train.py"])
        self.assertIn(f"fix: ./srun -N 2 --gpus=8 {WARPGLASS} run -- python 'my train.py'", self.output.stderr)

    def test_no_cupti_gets_the_command_that_installs_one(self):
        driver = BUILD / "testing/stand_ins/libcuda.so.1"
        command = [SYSTEM_PYTHON, "-c", f"import ctypes; print(ctypes.CDLL('{driver}').cuInit(0))"]
        report = self.record(command, env={"WARPGLASS_CUPTI": "/nowhere/libcupti.so"})
        self.assertEqual(self.output.stdout, "0\n")
        self.assertIn("pip install", problems(report))

    @needs_loadable_libraries
    def test_a_hip_program_gets_the_rocprof_command(self):
        shutil.copy(BUILD / "testing/stand_ins/libcuda.so.1", self.folder / "libamdhip64.so.6")
        process = self.start_run([SYSTEM_PYTHON, "-c", "import ctypes; ctypes.CDLL('./libamdhip64.so.6'); input()"])
        self.assertIn("uses HIP", process.stderr.readline())
        self.assertIn("fix: rocprofv3 --kernel-trace", process.stderr.readline())
        self.finish(process, text="\n")
