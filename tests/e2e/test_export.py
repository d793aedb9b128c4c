"""The export command: what it keeps, and what it refuses to replace."""

import json
import resource
import signal

from harness import OPENCL_PIPELINE, Case, total

KERNEL = {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "dur": 5}


class Export(Case):
    has_gpu = False

    def setUp(self):
        super().setUp()
        self.write_trace("trace.json")

    def write_trace(self, name, kernels=3):
        events = [KERNEL | {"ts": 10 * (index + 1)} for index in range(kernels)]
        (self.folder / name).write_text(json.dumps({"traceEvents": events}))

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def test_a_live_recording_gives_the_same_report_after_export(self):
        report = self.record([OPENCL_PIPELINE, "--steps", "20"])
        self.assertGreater(total(report, "kernels"), 0)
        for name in ("copy.json.gz", "copy.warp"):
            self.warpglass("export", "out.warp", "-o", name)
            self.assertEqual(self.report(name), report)

    def test_several_inputs_become_one_recording(self):
        self.write_trace("other.json", kernels=4)
        self.warpglass("export", "trace.json", "other.json", "-o", "both.warp")
        self.assertEqual(total(self.report("both.warp"), "kernels"), 7)

    def test_only_our_own_files_are_replaced_without_force(self):
        for name in ("out.json", "out.csv", "out.sqlite", "out.warp"):
            (self.folder / name).write_text("a thesis")
            self.assertIn("--force", self.warpglass("export", "trace.json", "-o", name, status=2).stderr)
            self.assertEqual((self.folder / name).read_text(), "a thesis")
            self.warpglass("export", "trace.json", "-o", name, "--force")
            self.warpglass("export", "trace.json", "-o", name)
        self.assertEqual(self.files(), ["out.csv", "out.json", "out.sqlite", "out.warp", "trace.json"])

    def test_an_input_is_never_replaced(self):
        (self.folder / "link.json").symlink_to("trace.json")
        for source, name in (("trace.json", "./trace.json"), ("trace.json", "link.json"), (".", "trace.json")):
            self.assertIn("inputs", self.warpglass("export", source, "-o", name, "--force", status=2).stderr)

    def test_a_failure_leaves_the_earlier_export(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))

        self.write_trace("large.json", kernels=2000)
        names = ["out.csv", "out.json", "out.sqlite", "out.warp"]
        for name in names:
            self.warpglass("export", "trace.json", "-o", name)
            earlier = (self.folder / name).read_bytes()
            self.warpglass("export", "large.json", "-o", name, status=2, preexec_fn=limit_file_size)
            self.assertEqual((self.folder / name).read_bytes(), earlier)
        self.assertEqual(self.files(), ["large.json", *names, "trace.json"])

    def test_bad_usage_names_the_fix(self):
        self.assertIn(".sqlite", self.warpglass("export", "trace.json", "-o", "out.txt", status=2).stderr)
        refusal = self.warpglass("export", "trace.json", "-o", "out.json", "--table", "samples", status=2)
        self.assertIn("CSV", refusal.stderr)
