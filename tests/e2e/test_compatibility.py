"""What has been released keeps working: recordings, flags, JSON, metrics, the C interface and the Python package."""

import json
import lzma
import re

from harness import BUILD, PYTHON, ROOT, WARPGLASS, Case, cuda, needs_modules
from props import set_stage
from released import IS_FREEZING, RELEASED, assert_keeps_json, assert_keeps_lines
from serving import ServeCase

FIXTURE = ROOT / "tests/fixtures/format-1.warp"
JSON_COMMANDS = {
    "report": f"report {FIXTURE}",
    "report-ranks": "report rank-0.pt.trace.json rank-1.pt.trace.json",
    "report-kernel": f"report {FIXTURE} --kernel scale",
    "diff": f"diff {FIXTURE} {FIXTURE} --fail-if-slower 10",
    "devices": "devices",
    "health": "health",
    "doctor": "doctor",
    "top": "top --once",
    "chart": "chart prices.csv",
    "signal-info": "signal info gate.sigmf-meta",
    "signal-scan": "signal scan gate.sigmf-meta",
    "signal-psd": "signal psd gate.sigmf-meta",
    "signal-spectrogram": "signal spectrogram gate.sigmf-meta",
    "signal-wvd": "signal wvd gate.sigmf-meta --length 2000",
    "signal-cwd": "signal cwd gate.sigmf-meta --length 2000",
    "signal-fam": "signal fam gate.sigmf-meta",
    "signal-dna": "signal dna gate.sigmf-meta",
    "signal-cumulants": "signal cumulants gate.sigmf-meta",
    "signal-lasso": "signal lasso dictionary.npy measured.npy",
    "signal-ica": "signal ica array.sigmf-meta",
    "signal-locate": "signal locate sensors.csv",
}
# A line for each public name, for each parameter with its place, and for the parameters that must be given.
PYTHON_SURFACE = """
import inspect, warpglass, warpglass.chart, warpglass.dash, warpglass.signal

def describe(name, thing):
    print(name)
    if inspect.isclass(thing):
        for member in {*vars(thing), *getattr(thing, "__annotations__", ())}:
            if not member.startswith("_"):
                describe(f"{name}.{member}", getattr(thing, member, None))
    if inspect.isfunction(thing):
        parameters = inspect.signature(thing).parameters.values()
        for place, each in enumerate(parameters):
            print(f"{name}({each.name})" if each.kind >= each.KEYWORD_ONLY else f"{name}({place}: {each.name})")
        named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        print(f"{name} needs", [each.name for each in named if each.default is each.empty])

for module in (warpglass, warpglass.chart, warpglass.dash, warpglass.signal):
    for name in module.__all__:
        describe(f"{module.__name__}.{name}", getattr(module, name))
describe("warpglass.open", warpglass.open)
"""


def c_declarations(header):
    """Functions and types as written, and each member of a struct and each constant with its place."""
    code = " ".join(re.sub(r"/\*.*?\*/|^#[^\n]*", "", header, flags=re.DOTALL | re.MULTILINE).split())
    for name, body in re.findall(r"struct (\w+) \{(.*?)\}", code):
        yield from (f"{name} {place:02}: {member.strip()}" for place, member in enumerate(body.split(";")[:-1]))
    yield from re.findall(r"WARPGLASS_\w+ = -?\w+|WARPGLASS_API [^;{]*;|typedef [^;{]*;", code)


def is_within(released, current):
    if isinstance(released, dict):
        return all(key in current and is_within(value, current[key]) for key, value in released.items())
    if isinstance(released, list):
        return len(released) == len(current) and all(map(is_within, released, current))
    return released == current


class Recordings(Case):
    def test_each_gives_every_row_that_it_gave_on_release(self):
        recordings = sorted(FIXTURE.parent.glob("format-*.warp"))
        self.assertIn(FIXTURE, recordings)
        for recording in recordings:
            with self.subTest(recording.name):
                self.warpglass("export", recording, "-o", f"{recording.stem}.json")
                exported = (self.folder / f"{recording.stem}.json").read_bytes()
                frozen = RELEASED / f"{recording.stem}.json.xz"
                if IS_FREEZING and not frozen.exists():
                    frozen.write_bytes(lzma.compress(exported))
                released, current = json.loads(lzma.decompress(frozen.read_bytes())), json.loads(exported)
                events = zip(released.pop("traceEvents"), current["traceEvents"], strict=True)
                self.assertEqual([pair for pair in events if not is_within(*pair)][:3], [])
                self.assertTrue(is_within(released, current), "the catalog differs")


class Outputs(ServeCase):
    def test_json_keeps_its_keys_and_their_types(self):
        set_stage(self)
        self.environment["STAND_IN_READINGS"] = "temperature=95,margin=-5"
        for name, command in JSON_COMMANDS.items():
            with self.subTest(name):
                output, _ = self.start(WARPGLASS, *command.split(), "--json").communicate()
                assert_keeps_json(self, name, json.loads(output))

    def test_probe_keeps_its_keys(self):
        driver = {"LD_LIBRARY_PATH": str(BUILD / "testing/stand_ins/probe"), "XDG_CACHE_HOME": str(self.folder)}
        probed = self.warpglass("probe", "--device", "cuda:0", "--json", env=driver)
        assert_keeps_json(self, "probe", json.loads(probed.stdout))

    def test_metrics_keep_their_names_and_types(self):
        served = self.serve("--dcgm-names")
        self.start(WARPGLASS, "env", "--", *cuda("device 0 rate 1000 kernels 1000000"))
        file = RELEASED / "metrics.txt"

        def declared():
            return set(re.findall(r"(?m)^# TYPE (.*)", served.metrics()))

        self.wait_until(lambda: served.values("warpglass_kernel_duration_seconds_count"))
        self.wait_until(lambda: served.values("warpglass_sm_active_ratio"))
        if file.exists():
            self.wait_until(lambda: declared() >= set(file.read_text().splitlines()))
        assert_keeps_lines(self, file.name, declared())


class Interfaces(Case):
    def test_commands_keep_their_options(self):
        lines = set()
        for section in self.warpglass("manual").stdout.split("\n## ")[1:]:
            command = section.split("\n")[0]
            lines.add(command)
            for names, value in re.findall(r"(?m)^\| `((?:-[\w-]+(?:, )?)+)( ?)", section):
                lines.update(f"{command} {name}{' VALUE' if value else ''}" for name in names.split(", "))
        assert_keeps_lines(self, "commands.txt", lines)

    def test_the_c_interface_keeps_its_declarations_and_exports_them(self):
        lines = {line for header in ROOT.glob("include/warpglass/*.h") for line in c_declarations(header.read_text())}
        assert_keeps_lines(self, "c_interface.txt", lines)
        functions = {re.search(r"(\w+)[(;]", line)[1] for line in lines if line.startswith("WARPGLASS_API")}
        symbols = self.finish(self.start("nm", "-Dj", "--defined-only", BUILD / "lib/warpglass/libwarpglass.so")).stdout
        self.assertEqual(functions - set(re.findall(r"(?m)^\w+", symbols)), set())

    @needs_modules("numpy", "dash")
    def test_the_python_package_keeps_its_names_and_parameters(self):
        package = {"PYTHONPATH": str(BUILD / "lib/warpglass/python")}
        lines = self.finish(self.start(PYTHON, "-B", "-c", PYTHON_SURFACE, env=package)).stdout.splitlines()
        assert_keeps_lines(self, "python.txt", set(lines))
