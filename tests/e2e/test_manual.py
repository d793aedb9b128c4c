"""The manual is true: its commands run, and its links lead somewhere."""

import os
import re
import shutil
import signal
import subprocess

from harness import ROOT, WARPGLASS, Case, cuda, needs_loadable_libraries
from props import set_stage

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = ROOT / "docs/commands.md"

# Of these, only the names of the command and of its options are checked.
NOT_RUN = {
    r"^\./dev |^cmake |^pip |^npm |^cargo |^tar ": "builds or installs, as test_install.py does",
    r"^sudo |^journalctl -u": "changes the system",
    r"--coinbase|prometheus:9090|example\.org": "reaches another host",
    r"0\.0\.0\.0": "listens beyond loopback",
    r"--connect |^curl |--replay ": "needs a peer, which its own test brings",
    r"--model ": "needs ONNX Runtime",
    r"^warpglass probe(?!.*--list)": "loads the machine for many seconds",
    r"^node web/": "makes the screenshot",
}
# What would make a test slow, need a terminal, or clash with another test.
ADJUSTED = {
    r"^warpglass top( \S+\.warp)?$": r"\g<0> --once",
    r"--duration \w+": "--duration 200ms",
    r"--interval \d+s": "--interval 200ms",
    r"--delay \w+": "--delay 10ms",
    r"port 940\d": "port 0",
    r"signal serve(?! --new-key)": "signal serve --address 'tcp://127.0.0.1:*'",
    r"--root /data/captures": "--root .",
    r"--pid 4242": "--pid $PID",
    r"--expect 8": "--expect 4",
}
RUNS_UNTIL_STOPPED = r"^warpglass (serve|signal serve(?! --new-key)|top --csv)|--serve"


def commands_of(page):
    text = page.read_text().replace("\\\n", " ")
    if page == REFERENCE:
        return [re.split(r" {3,}", line)[0] for line in re.findall(r"^  (\S.*)", text, re.MULTILINE)]
    lines = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language in ("sh", "console"):
            lines += re.findall(r"^(\S.*)" if language == "sh" else r"^\$ (.*)", block, re.MULTILINE)
    return [re.sub(r"\s+# .*", "", line) for line in lines if not line.startswith("#")]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Commands(Case):
    def assert_options_exist(self, command):
        if called := re.search(r"\bwarpglass ((?:signal )?\w+)(.*?)(?: -- |$)", command):
            usage = self.warpglass(*called[1].split(), "--help").stdout
            for option in re.findall(r" (--?[a-z][\w-]*)", called[2]):
                self.assertRegex(usage, rf"(?m)^  (\S+, )*{option}\b")

    def assert_runs(self, command, folder):
        for pattern, replacement in ADJUSTED.items():
            command = re.sub(pattern, replacement, command)
        lasts = re.search(RUNS_UNTIL_STOPPED, command)
        script = "exec " + re.sub(r" > \S+$", "", command) if lasts else command
        shell = ("bash", "-o", "pipefail", "-c", f"cd {folder}; {script}")
        process = self.start(*shell, stderr=subprocess.STDOUT, start_new_session=True)
        seen = ""
        while lasts and not re.search(r"://|^time", seen) and (line := process.stdout.readline()):
            seen += line
        if lasts and process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
        seen += process.communicate(timeout=120)[0]
        self.assertIn(process.returncode, (0, -signal.SIGINT, 128 + signal.SIGINT) if lasts else (0,), seen)
        self.assertNotRegex(seen, r"(?m)^error:")

    @needs_loadable_libraries
    def test_every_command_in_the_manual_works(self):
        set_stage(self)
        self.environment["STAND_IN_GPUS"] = "4"
        running = self.start(WARPGLASS, "env", "--", *cuda("device 0 say ready rate 100 kernels 1000000"))
        self.expect_line(running, "ready")
        self.environment["PID"] = str(running.pid)
        for page in PAGES:
            commands = commands_of(page)
            # Each page has its own copy, as its commands may change the files.
            folder = self.folder / f"page-{page.stem}"
            if commands:
                shutil.copytree(self.folder, folder, symlinks=True)
            for command in commands:
                with self.subTest(page=page.name, command=command):
                    if any(re.search(pattern, command) for pattern in NOT_RUN):
                        self.assert_options_exist(command)
                    else:
                        self.assert_runs(command, folder)
            shutil.rmtree(folder, ignore_errors=True)
        self.assertGreater(sum(len(commands_of(page)) for page in PAGES), 100)


class Links(Case):
    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual([page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme], [])
