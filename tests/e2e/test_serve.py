import json
import os
import shutil
import ssl
import subprocess
import unittest

from harness import BUILD, ROOT, SYSTEM_PYTHON, WARPGLASS, cuda, needs_loadable_libraries, problems, total
from serving import ServeCase, get

needs_promtool = unittest.skipUnless(shutil.which("promtool"), "promtool is not installed")

FAILING_OPENCL = """
import pyopencl, time
context = pyopencl.create_some_context(interactive=False)
for _ in range(2400):
    try:
        pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, 1 << 60)
    except pyopencl.Error:
        time.sleep(0.05)
"""


def lint(metrics):
    result = subprocess.run(
        ["promtool", "check", "metrics"], input=metrics, capture_output=True, text=True, check=False
    )
    return (result.stdout + result.stderr).splitlines()


class Serving(ServeCase):
    def test_the_address_opens_the_page_and_nothing_else_does(self):
        served = self.serve()
        status, page = get(served.address)
        self.assertEqual(status, 200)
        self.assertIn("NVIDIA H100", page)
        self.assertEqual(get(f"http://{served.instance}/")[0], 401)
        self.assertEqual(get(f"http://{served.instance}/healthz"), (200, "ok\n"))
        self.assertEqual(get(served.address, Host="other.test")[0], 403)
        taken = self.warpglass("serve", "--port", served.instance.split(":")[1], status=2)
        self.assertIn("already in use", taken.stderr)

    @needs_promtool
    def test_metrics_pass_promtool_whatever_things_are_called(self):
        name = os.fsdecode(b'<i>"quoted"\\\n\x1b[2J\xff')
        self.environment |= {"STAND_IN_NAME": name, "STAND_IN_PROCESSES": f"{os.getpid()}:1000:50"}
        served = self.serve(env={"STAND_IN_GPUS": "3", "STAND_IN_MIG": "1"})
        self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 1000"), "name", name, "kernels", "1000000")
        self.wait_until(lambda: served.values("warpglass_kernel_duration_seconds_count", "quoted"))
        self.assertEqual(lint(served.metrics()), [])
        self.assertEqual(len(served.values("warpglass_temperature_celsius", 'kind="gpu"')), 3)
        self.assertIn("&#60;i&#62;", get(served.address)[1])

    @needs_promtool
    def test_promtool_objects_only_to_the_style_of_dcgm_names(self):
        complaints = lint(self.serve("--dcgm-names", env={"STAND_IN_GPUS": "2", "STAND_IN_MIG": "1"}).metrics())
        self.assertTrue(complaints)
        for complaint in complaints:
            self.assertRegex(complaint, r"^DCGM_FI_\w+ .*should ")

    def test_dcgm_names_have_the_pod_or_the_job_of_a_gpus_process(self):
        container = "4b" * 32
        (self.root / "proc").unlink()
        log = f"var/log/containers/train-0_ml_main-app-{container}.log"
        for name, text in {"proc/2/comm": "kthreadd", "proc/7/stat": "7 (x) S" + " 1" * 20, log: ""}.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        for cgroup, labels in [
            (
                f"0::/kubepods.slice/cri-containerd-{container}.scope",
                'container="main-app",namespace="ml",pod="train-0"',
            ),
            ("0::/slurm/uid_0/job_4711/step_0", 'hpc_job="4711"'),
        ]:
            (self.root / "proc/7/cgroup").write_text(cgroup)
            served = self.serve("--dcgm-names", env={"STAND_IN_GPUS": "2", "STAND_IN_PROCESSES": "7:1000:50"})
            self.wait_until(lambda served=served: served.values("DCGM_FI_DEV_GPU_TEMP", 'gpu="1"'))
            self.wait_until(lambda served=served, labels=labels: served.values("DCGM_FI_DEV_GPU_TEMP", labels))
            self.assertEqual(served.values("DCGM_FI_DEV_GPU_TEMP", 'gpu="1"', labels), [])

    def test_a_hung_driver_holds_up_neither_scrapes_nor_the_exit(self):
        hangs = "nvmlDeviceGetTemperature:hang:gpu=1:after=3,cuptiPmSamplingDecodeData:hang"
        served = self.serve(env={"STAND_IN_GPUS": "2", "STAND_IN_FAIL": hangs})
        self.wait_until(lambda: served.values("warpglass_device_state", 'device="1"', 'state="stale"'))
        self.assertEqual(len(served.values("warpglass_power_watts", 'kind="gpu"')), 1)
        served.process.terminate()
        self.finish(served.process)

    def test_a_driver_that_never_starts_leaves_the_cpu(self):
        served = self.serve(env={"STAND_IN_FAIL": "nvmlInit*:hang"})
        self.assertEqual(served.values("warpglass_device_info", 'kind="cpu"'), [1])
        served.process.terminate()
        self.finish(served.process)


class Settings(ServeCase):
    def test_flags_win_over_the_file(self):
        (self.folder / "s.toml").write_text(
            'dcgm-names = true\nlisten = "nowhere"\nalert = ["busy_pct > 1", "index > 1"]\n'
        )
        served = self.serve("--config", "s.toml", "--listen", "127.0.0.1")
        self.assertTrue(served.values("DCGM_FI_DEV_GPU_TEMP"))
        self.assertEqual(len(served.values("warpglass_alert_firing", 'device="0"')), 2)
        served = self.serve("--alert", "index > 7", "--alert", "index > 8", "--listen", "127.0.0.1", "-c", "s.toml")
        self.assertEqual(served.values("warpglass_alert_firing", 'device="0"'), [0, 0])

    def test_the_shipped_file_works(self):
        served = self.serve("--config", ROOT / "packaging/systemd/warpglass.toml", "--port", "0")
        self.assertTrue(served.values("warpglass_alert_firing", "temperature_celsius > 85 for 30s"))

    def test_a_mistake_is_named_with_its_line(self):
        for text, complaint in [
            (b"\ndcgm_names = true", "line 2: unknown setting 'dcgm_names'\n  fix: did you mean dcgm-names?"),
            (b"[serve]\nport = 0", "under no [heading]"),
            (b"port = 70000", "line 1: port: '70000' is not a whole number"),
            (b"port = [0]", "one text or number"),
            (b"before = 90s", "line 1: Error while parsing"),
            (b"no-counters = 'false'", "true or false"),
            (b"alert = ['temprature > 1']", "did you mean temperature_celsius?"),
            (b"webhook = 'example.org/secret'", "webhook: the URL does not start with http"),
            ("port = 0".encode("utf-16"), "save it as UTF-8"),
            (b"a." * 8000 + b"a = 1", "unknown setting 'a'"),
            (b"alert = 'index > 1'\nalert = 'index > 2'", "several as a list"),
            ("port = 0\nlisten = \u201c::\u201d".encode(), "a curly quote"),
            (b"listen = '0.0.0.0:9400'", "the port with --port"),
            (b"#" * 20000, "larger than the 16 KiB"),
        ]:
            (self.folder / "s.toml").write_bytes(text)
            self.assertIn(complaint, self.warpglass("serve", "--config", "s.toml", status=2).stderr)

    def test_an_operand_that_wants_a_flag_gets_it_named(self):
        self.assertIn("--config s.toml", self.warpglass("serve", "s.toml", status=2).stderr)
        self.assertIn("--port 9400", self.warpglass("serve", "9400", status=2).stderr)

    def test_the_file_may_name_localhost_and_the_home_folder(self):
        (self.folder / "s.toml").write_text(
            'listen = "localhost"\nincident-folder = "~/kept"\nalert = "memory_used_pct > 8% and memory_used_pct < 10"'
        )
        served = self.start(WARPGLASS, "serve", "-c", "s.toml", env={"HOME": str(self.root)})
        self.assertIn("http://127.0.0.1:", served.stdout.readline())
        self.assertIn(f"warpglass report {self.root}/kept/incident-", served.stderr.readline())


class Tracing(ServeCase):
    def kernels(self, served):
        return sum(served.values("warpglass_kernel_duration_seconds_count", 'program="cuda_program"'))

    def test_record_takes_a_program_from_serve_and_gives_it_back(self):
        served = self.serve()
        program = self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 1000 kernels 1000000"))
        self.wait_until(lambda: self.kernels(served) > 0)
        self.warpglass("record", "--pid", program.pid, "--duration", "2s", "-o", "out.warp")
        self.assertGreater(total(self.report(), "kernels"), 0)
        before = self.kernels(served)
        self.wait_until(lambda: self.kernels(served) > before + 1000)
        served.process.terminate()
        self.finish(served.process)
        self.assertIsNone(program.poll())

    def test_a_program_that_launches_fast_is_traced_in_windows(self):
        served = self.serve("--overhead", "0.01")
        self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 20000 kernels 100000000"))
        self.wait_until(lambda: served.values("warpglass_traced_processes") == [1])
        self.warpglass("run", "-o", "pause.warp", "--", "sleep", "6")
        self.assertTrue(0 < served.values("warpglass_tracing_seconds_total")[0] < 5)
        self.assertTrue(0 < self.kernels(served) < 100000)

    @needs_loadable_libraries
    def test_failed_calls_are_counted(self):
        served = self.serve()
        self.start(WARPGLASS, "env", "--", SYSTEM_PYTHON, "-c", FAILING_OPENCL)
        self.wait_until(lambda: served.values("warpglass_failed_calls_total", 'call="clCreateBuffer"', 'code="-61"'))


class Counters(ServeCase):
    WITHOUT_PERMISSION = "cuptiPmSampling*:35"

    def is_counting(self, served):
        """GPM, which stands in for the counters, does not tell reads from writes."""
        return bool(served.values("warpglass_dram_read_ratio"))

    def test_run_gets_the_counters_that_serve_holds(self):
        served = self.serve()
        self.wait_until(lambda: self.is_counting(served))
        self.record(cuda("device 0 rate 1000 kernels 1000"), env={"STAND_IN_FAIL": self.WITHOUT_PERMISSION})
        self.assertIn(f"at 1000 Hz, shared by process {served.process.pid}", json.dumps(self.report()))

    def test_the_metrics_of_a_served_run_come_from_its_counters(self):
        address = self.start_run(cuda("device 0 listen"), "--serve").stderr.readline().split()[-1]
        self.wait_until(lambda: "warpglass_dram_read_ratio" in get(address.replace("/?", "/metrics?"))[1])

    def test_lend_frees_them_while_its_command_runs(self):
        self.warpglass("lend", "sh", "-c", "exit 3", status=3)
        served = self.serve()
        self.wait_until(lambda: self.is_counting(served))
        borrower = self.start(WARPGLASS, "lend", "--", "sh", "-c", "read line; exit 7")
        self.wait_until(lambda: not self.is_counting(served))
        self.finish(borrower, 7, "\n")
        self.wait_until(lambda: self.is_counting(served))

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as other users")
    def test_another_user_needs_the_group_at_both_ends(self):
        self.folder.chmod(0o777)
        shutil.copy(WARPGLASS, self.folder)
        shutil.copytree(BUILD / "testing/stand_ins", self.folder / "stand_ins")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "stand_ins")
        holder = self.start(
            "./warpglass", "serve", "--counter-group", "4000", user=4001, group=4001, extra_groups=[4000]
        )
        holder.stdout.readline()

        def lend(groups, *flags):
            borrower = self.start("./warpglass", "lend", *flags, "true", user=4002, group=4002, extra_groups=groups)
            return borrower.communicate()[1]

        self.wait_until(lambda: "user 4001, who is not trusted" in lend([4000]))
        self.assertIn("refused: it shares only with", lend([], "--counter-group", "4000"))
        self.assertEqual(lend([4000], "--counter-group", "4000"), "")


class Incidents(ServeCase):
    def test_an_alert_is_saved_with_its_kernels_and_delivered_despite_a_failure(self):
        calls = []
        port = self.mock_server(
            lambda body: (calls.append(json.loads(body)), (503 if len(calls) == 1 else 200, b""))[1]
        )
        self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 1000 kernels 1000000"))
        rule = "temperature_celsius > 20 for 4s"
        served = self.serve("--alert", rule, "--webhook", f"http://127.0.0.1:{port}/hook")
        self.wait_until(lambda: len(calls) == 2)
        self.assertEqual((calls[1]["rule"], calls[1]["device"]["index"]), (rule, 0))
        early = total(self.report(calls[1]["recording"]), "kernels")
        self.assertGreater(early, 0)

        served.process.terminate()
        self.assertIn("incident: GPU 0: " + rule, self.finish(served.process).stderr)
        report = self.report(calls[1]["recording"])
        self.assertGreater(total(report, "kernels"), early)
        self.assertIn(rule, problems(report))
        self.assertEqual(len(list((self.folder / "incidents").iterdir())), 1)

    def test_an_xid_in_the_kernel_log_is_an_incident_with_its_action(self):
        log = self.folder / "root/dev/kmsg"
        log.parent.mkdir(parents=True)
        log.touch()
        calls = []
        port = self.mock_server(lambda body: (calls.append(json.loads(body)), (200, b""))[1])
        machine = {"STAND_IN_GPUS": "2", "WARPGLASS_SYSROOT": str(self.folder / "root")}
        served = self.serve("--dcgm-names", "--webhook", f"http://127.0.0.1:{port}", env=machine)
        log.write_text("4,1,1000,-;NVRM: Xid (PCI:0000:11:00): 48, pid=7, name=app, a double bit error\n")
        self.wait_until(lambda: calls)
        self.assertEqual((calls[0]["cause"], calls[0]["device"]["index"]), ("xid-48", 1))
        self.assertIn(calls[0]["action"], problems(self.report(calls[0]["recording"])))
        self.assertTrue(self.warpglass("report", calls[0]["recording"]).stdout.startswith("Saved for an incident"))
        self.assertEqual(served.values("warpglass_faults_total", 'device="1"', 'code="48"'), [1])
        self.assertEqual(served.values("DCGM_FI_DEV_XID_ERRORS", 'gpu="1"', '"00000000:11:00.0"'), [48])

    def test_a_lost_gpu_is_an_incident(self):
        served = self.serve(env={"STAND_IN_GPUS": "2", "STAND_IN_FAIL": "nvmlDevice*:15:gpu=1:after=300"})
        self.wait_until(lambda: list(self.folder.glob("incidents/*Z.warp")))
        self.assertIn("on GPU 1", problems(self.report("incidents")))
        self.wait_until(lambda: served.values("warpglass_health_status", 'device="1"', 'status="offline"') == [1])


class Tls(ServeCase):
    def test_a_certificate_must_be_trusted_and_for_the_host(self):
        def ask(names, is_trusted):
            make = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName={names}"
            self.finish(self.start(*make.split(), "-keyout", "key", "-out", "certificate"))
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(self.folder / "certificate", self.folder / "key")
            port = self.mock_server(lambda _: (400, b'{"error": "heard \\u001b[2J you"}'), tls)
            trust = {"SSL_CERT_FILE": "certificate"} if is_trusted else {}
            return self.warpglass("fleet", f"https://127.0.0.1:{port}", status=2, env=trust).stderr

        self.assertRegex(ask("IP:127.0.0.1", True), r"refused a query: heard [^\x1b]+ you")
        self.assertIn("self-signed", ask("IP:127.0.0.1", False))
        self.assertIn("mismatch", ask("DNS:other.test", True))

    def test_https_to_a_plain_port_is_named(self):
        refused = self.warpglass("fleet", f"https://{self.serve().instance}", status=2)
        self.assertIn("does not speak TLS", refused.stderr)
