"""The exit statuses of `diff`, and `report --kernel`, on traces written here."""

import json
import random

from harness import WARPGLASS, Case


def trace(step_us, seed, gpu="Card"):
    noise = random.Random(seed)
    events, now = [], 0.0
    for _ in range(40):
        for name, share in (("forward", 0.4), ("backward", 0.6)):
            length = round(step_us * share * noise.uniform(0.95, 1.05), 3)
            where = {"pid": 0, "tid": 7, "args": {"device": 0, "stream": 7}}
            events.append({"ph": "X", "cat": "kernel", "name": name, "ts": round(now + 1, 3), "dur": length, **where})
            now += length + 1
    return json.dumps({"deviceProperties": [{"id": 0, "name": gpu}], "traceEvents": events})


class Diff(Case):
    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def test_the_gate_passes_like_folders_and_fails_a_slower_one(self):
        for seed, (side, step_us) in enumerate(3 * [("a", 1000), ("b", 1000), ("slow", 1200)]):
            self.write(f"{side}/{seed}.json", trace(step_us, seed))
        self.assertIn("Passed", self.warpglass("diff", "a", "b", "--fail-if-slower", "10").stdout)
        report = json.loads(self.warpglass("diff", "a", "slow", "--fail-if-slower", "10%", "--json", status=1).stdout)
        self.assertEqual(len(report["b"]["files"]), 3)
        self.assertAlmostEqual(report["change_pct"], 20, delta=1)
        self.assertEqual(report["kernels"][0]["name"], "backward")
        self.warpglass("diff", "a", "slow", "--fail-if-slower", "25")
        self.warpglass("diff", "a", "slow")

    def test_a_trace_can_come_from_standard_input(self):
        result = self.finish(self.start(WARPGLASS, "report", "--json", "-"), 0, trace(1000, 1))
        self.assertEqual(json.loads(result.stdout)["devices"][0]["kernels"], 80)

    def test_the_gate_refuses_what_it_cannot_judge(self):
        good = self.write("good.json", trace(1000, 1))
        for text, cause in (
            ("", "bad.json"),
            ('{"traceEvents": []}', "bad.json"),
            (trace(1000, 2)[:-500], "cut off"),
            (trace(1000, 2, gpu="Other"), "GPUs differ"),
        ):
            with self.subTest(cause):
                result = self.warpglass("diff", good, self.write("bad.json", text), "--fail-if-slower", "10", status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_report_selects_kernels_by_pattern(self):
        path = self.write("run.json", trace(1000, 1))
        report = json.loads(self.warpglass("report", path, "--kernel", "^f.*d$", "--json").stdout)
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["forward"])
        self.assertIn("backward", self.warpglass("report", path, "--kernel", "sideways", status=2).stderr)
