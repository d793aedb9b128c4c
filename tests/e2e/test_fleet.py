import json
import os
import re
import shutil
import socket
import subprocess
import unittest
import urllib.parse

from harness import DATA, ROOT, WARPGLASS, cuda
from released import assert_keeps_json
from serving import ServeCase, get

needs_prometheus = unittest.skipUnless(shutil.which("prometheus"), "Prometheus is not installed")
DASHBOARD_12239 = DATA / "public/nvidia/dcgm-exporter/dcgm-exporter-dashboard.json"


def queries_of(path):
    dashboard = json.loads(path.read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", [])]
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            queries.append(f'count by ({label}) (label_replace({series}, "has", "1", "{label}", ".+"))')
    return [re.sub(r"\$\w+", ".+", query.replace("$__rate_interval", "1m")) for query in queries]


def with_values(metrics, device, **values):
    for name, value in values.items():
        metrics, count = re.subn(rf'(?m)^(warpglass_{name}\{{device="{device}".*\}}) \S+$', rf"\1 {value}", metrics)
        assert count == 1, name
    return metrics


@needs_prometheus
class Prometheus(ServeCase):
    def start_prometheus(self, instances):
        job = {"job_name": "gpus", "scrape_interval": "500ms", "static_configs": [{"targets": instances}]}
        rules = [str(ROOT / "packaging/prometheus/alerts.yml")]
        (self.folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job], "rule_files": rules}))
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
        process = self.start("prometheus", *flags)
        self.assertTrue(any("ready to receive" in line for line in process.stderr))
        self.url = "http://" + address

    def query(self, promql):
        status, body = get(f"{self.url}/api/v1/query?query={urllib.parse.quote(promql)}")
        self.assertEqual(status, 200, body)
        return json.loads(body)["data"]["result"]

    def wait_for_data(self, queries):
        self.assertGreater(len(queries), 8)
        self.wait_until(lambda: self.query("min(count_over_time(up[1m])) > 3"))
        for query in queries:
            with self.subTest(query):
                self.assertTrue(self.query(query))

    def test_the_alert_rules_pass_their_tests(self):
        tests = ROOT / "packaging/prometheus/alerts_test.yml"
        result = subprocess.run(["promtool", "test", "rules", tests], capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        for name in re.findall(r"- alert: (\w+)", tests.with_name("alerts.yml").read_text()):
            self.assertIn(f"alertname: {name}", tests.read_text())

    @unittest.skipUnless(DASHBOARD_12239.exists(), "the large test data is not here; see CONTRIBUTING.md")
    def test_each_query_of_dashboard_12239_has_data(self):
        hosts = [self.serve("--dcgm-names", env={"STAND_IN_GPUS": count}) for count in "123"]
        self.start_prometheus([host.instance for host in hosts])
        self.wait_for_data(queries_of(DASHBOARD_12239))
        self.wait_until(lambda: len(self.query("DCGM_FI_PROF_PIPE_TENSOR_ACTIVE <= 1")) == 6)

    def test_our_dashboard_and_fleet_see_several_hosts(self):
        self.environment |= {"STAND_IN_READINGS": "busy=70", "STAND_IN_PROCESSES": f"{os.getpid()}:1000000:50"}
        sound = self.serve(env={"STAND_IN_GPUS": "3"})
        sick = self.serve("--no-tracing", env={"STAND_IN_GPUS": "2", "STAND_IN_FAIL": "nvmlDevice*:15:gpu=1:after=99"})
        leaving = self.serve("--no-tracing")
        self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 1000 kernels 1000000"))
        self.wait_until(lambda: sound.values("warpglass_kernel_duration_seconds_count"))
        self.wait_until(lambda: sick.values("warpglass_health_finding", 'status="offline"'))
        # The stand-ins replay the counters of a GPU that works hard, so the wasted ones are an edited copy of a host.
        wasted = with_values(sound.metrics(), 0, busy_ratio=0, memory_used_bytes=5e9)
        wasted = with_values(wasted, 1, busy_ratio=1, sm_active_ratio=0.01).replace("NVIDIA", "\x1b[2J")
        wasted = with_values(wasted, 2, busy_ratio=0.01, memory_used_bytes=6e10)
        wasteful = f"127.0.0.1:{self.mock_server(lambda _: (200, wasted.encode()))}"
        self.start_prometheus([sound.instance, sick.instance, leaving.instance, wasteful])
        self.wait_for_data(queries_of(ROOT / "packaging/grafana/warpglass.json"))

        leaving.process.terminate()
        self.wait_until(lambda: self.query("up == 0"))
        fleet = json.loads(self.warpglass("fleet", self.url, "--json").stdout)
        assert_keeps_json(self, "fleet", fleet)
        self.assertEqual((fleet["hosts"], fleet["gpus"], fleet["unreachable"]), (3, 8, [leaving.instance]))
        for name, expected in [
            ("sick", [(sick.instance, 1)]),
            ("idle_but_allocated", [(wasteful, 2), (wasteful, 0)]),
            ("busy_but_empty", [(wasteful, 1)]),
        ]:
            self.assertEqual([(gpu["instance"], gpu["index"]) for gpu in fleet[name]], expected)
        text = self.warpglass("fleet", self.url + "/graph").stdout
        self.assertIn("8 GPUs on 3 hosts", text)
        self.assertIn(fleet["sick"][0]["findings"][0]["cause"], text)
        self.assertNotIn("\x1b", text)


class Fleet(ServeCase):
    def test_what_is_not_a_fleet_is_named(self):
        for status, body, complaint in [
            (200, b'{"data": {"resultType": "vector", "result": []}}', "has no metrics of warpglass"),
            (200, b"<html>", "answered 200, and not as Prometheus does"),
            (200, b"[" * 100000, "not as Prometheus does"),
            (401, b"", "answered 401"),
        ]:
            port = self.mock_server(lambda _, answer=(status, body): answer)
            error = self.warpglass("fleet", f"me:secret@127.0.0.1:{port}", status=2).stderr
            self.assertIn(complaint, error)
            self.assertNotIn("secret", error)
