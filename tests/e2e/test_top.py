"""`warpglass top`, in a real terminal and in pipes."""

import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest

from harness import PATIENCE, WARPGLASS, Case

HOSTILE = b'\x1b[2J"a,b"\x07\xf8' + "日本語".encode()
SHOWN = '\\x1b[2J"a,b"\\x07\ufffd日本語'
PROMPT = "ready>"


def write_trace(path, name=b"H100"):
    """A minute in which a GPU is as many percent busy as seconds have passed, with counters in the second half."""
    sensors = [
        {"ph": "C", "name": "sensors", "pid": 0, "ts": at * 1e6, "args": {"busy_pct": at, "power_watts": 300}}
        for at in range(60)
    ]
    counters = [
        {"ph": "C", "name": "counters", "pid": 0, "ts": at * 1e6, "args": {"interval_us": 1e6, "sm_active_pct": 7}}
        for at in range(30, 60)
    ]
    trace = {"deviceProperties": [{"id": 0, "name": name.decode("latin-1")}], "traceEvents": sensors + counters}
    path.write_bytes(json.dumps(trace, ensure_ascii=False).encode("latin-1"))


@unittest.skipUnless(shutil.which("tmux"), "tmux is not installed")
class InTerminal(Case):
    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *words]
        environment = self.environment | {"LANG": "C.UTF-8", "PS1": PROMPT, "HISTFILE": "/dev/null"}
        return subprocess.run(
            command, cwd=self.folder, env=environment, check=True, capture_output=True
        ).stdout.decode()

    def setUp(self):
        super().setUp()
        self.environment |= {"STAND_IN_GPUS": "2", "PATH": f"{WARPGLASS.parent}:{os.environ['PATH']}"}
        self.tmux("new-session", "-d", "-x", "120", "-y", "36", "bash", "--norc", "--noprofile")
        self.addCleanup(self.tmux, "kill-server")
        self.expect(PROMPT)

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def expect(self, *patterns):
        deadline = time.monotonic() + PATIENCE / 4
        while True:
            screen = self.tmux("capture-pane", "-p")
            if all(re.search(pattern, screen) for pattern in patterns):
                return screen
            self.assertLess(time.monotonic(), deadline, f"{patterns} is not in\n{screen}")
            time.sleep(0.05)

    def open(self, command, *patterns):
        self.keys(f"clear; stty -g > before; sh -c 'echo $$ > pid; exec env {command}'", "Enter")
        return self.expect("q quit", *patterns)

    def expect_restored(self, status):
        self.expect(PROMPT)
        self.keys("echo status $?; stty -g | cmp - before && echo modes are back", "Enter")
        self.expect(f"status {status}\nmodes are back")
        self.assertEqual(self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}"), "0 1 0\n")

    def test_shows_devices_and_follows_keys_and_resizes(self):
        self.open("warpglass top --interval 100ms", r"▸GPU 0 +H100.*healthy", r"SM active +\d+%", r"\d+/700 W")
        self.assertIn("38;5;", self.tmux("capture-pane", "-p", "-e"))
        self.keys("Down")
        self.expect("▸GPU 1")
        self.keys("Enter")
        self.expect("GPU-00000000-0000-0000-0000-000000000001", "Power limit +700 W")
        self.keys("?")
        self.expect("Zoom the graphs")
        self.keys("Escape")
        self.expect("▸GPU 1")
        for width, height in ((40, 10), (220, 50)):
            self.tmux("resize-window", "-x", str(width), "-y", str(height))
            self.expect("▸GPU 1", rf"\A(.*\n){{{height - 1}}} ?q quit")
        self.keys("Space")
        self.expect("paused")
        self.keys("q")
        self.expect_restored(0)

    def test_gives_the_terminal_back_on_signals(self):
        self.open("warpglass top")
        self.keys("C-c")
        self.expect_restored(0)
        self.open("warpglass top")
        os.kill(int((self.folder / "pid").read_text()), signal.SIGTERM)
        self.expect_restored(128 + signal.SIGTERM)

    def test_is_suspended_and_resumed(self):
        self.open("warpglass top", "▸GPU 0")
        self.keys("C-z")
        self.expect_restored(128 + signal.SIGTSTP)
        self.keys("fg", "Enter")
        self.expect("▸GPU 0", "q quit")
        self.keys("Down")
        self.expect("▸GPU 1")
        self.keys("q")
        self.expect_restored(0)

    def test_draws_in_ascii_and_without_colour_on_an_unknown_terminal(self):
        for command in ("LANG=C warpglass top", "warpglass top --ascii"):
            screen = self.open(f"TERM=no-such NO_COLOR=1 {command}", ">GPU 0", "SM active")
            self.assertTrue(screen.isascii(), screen)
            self.assertNotRegex(self.tmux("capture-pane", "-p", "-e"), r"\x1b\[(3[0-8]|9\d)")
            self.keys("q")
            self.expect_restored(0)

    def test_a_hung_driver_holds_up_neither_the_screen_nor_the_exit(self):
        rule = "nvmlDeviceGetTemperature:hang:gpu=1:after=1"
        self.open(f"STAND_IN_FAIL={rule} warpglass top", "GPU 0.*healthy", "GPU 1.*stale +n/a", r"\n +Do +\w")
        self.keys("q")
        self.expect_restored(0)
        self.open("STAND_IN_FAIL=nvmlInit*:hang warpglass top", "CPU")
        self.keys("q")
        self.expect_restored(0)

    def test_a_lost_gpu_stays_listed_beside_the_others(self):
        self.open(
            "STAND_IN_FAIL=nvmlDevice*:15:gpu=1:after=60 warpglass top",
            "GPU 0.*healthy",
            "GPU 1.*lost +n/a +n/a",
            "1 offline",
        )

    def test_replays_with_pause_speed_and_seeking(self):
        write_trace(self.folder / "trace.json", HOSTILE)
        self.open("warpglass top trace.json --interval 1s", "REPLAY +trace.json", re.escape(SHOWN))
        self.keys("Space", "Home")
        self.expect("paused +0:01 / 1:00", "Busy +0%", "SM active +n/a")
        self.keys("End", "Left", ",")
        self.expect("0:57 / 1:00", "Busy +56%", "SM active +7%")
        self.keys("Home", *"]]]]]", "Space")
        self.expect("paused +1:00 / 1:00")
        self.keys("q")
        self.expect_restored(0)


class InPipes(Case):
    def test_refuses_to_draw_into_a_pipe(self):
        result = self.warpglass("top", status=2)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, "not a terminal\n.*--once")

    def test_prints_one_picture(self):
        text = self.warpglass("top", "--once", env={"STAND_IN_GPUS": "3"}).stdout
        self.assertRegex(text, r"3 GPUs[^$]*BUSY +SM [^$]*GPU 2 .*healthy .*/700 W")
        self.assertTrue(text.isascii() and "\x1b" not in text)

    def test_logs_json_lines_with_the_devices_of_health(self):
        lines = self.warpglass("top", "--json", "--interval", "100ms", "--count", "3").stdout.splitlines()
        entries = [json.loads(line) for line in lines]
        self.assertEqual(len(entries), 3)
        self.assertGreaterEqual(entries[2]["elapsed_us"], 200_000)
        self.assertEqual(entries[0]["devices"][0]["sensors"]["power_limit_watts"], 700)
        health = json.loads(self.warpglass("health", "--json").stdout)
        self.assertEqual(entries[0]["devices"][0].keys(), health["devices"][0].keys())

    def test_logs_csv_with_empty_cells_for_what_is_absent(self):
        failing = {"STAND_IN_FAIL": "nvmlDeviceGetTemperature:3"}
        text = self.warpglass("top", "--csv", "--interval", "100ms", "--count", "2", env=failing).stdout
        rows = [row for row in csv.DictReader(io.StringIO(text)) if row["device"] == "GPU 0"]
        self.assertEqual([(row["power_limit_watts"], row["temperature_celsius"]) for row in rows], [("700", "")] * 2)

    def test_ends_when_its_reader_does(self):
        process = self.start(WARPGLASS, "top", "--json", "--interval", "100ms")
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(PATIENCE), -signal.SIGPIPE)

    def test_logs_a_recording_and_keeps_its_names_as_text(self):
        write_trace(self.folder / "trace.json", HOSTILE)
        text = self.warpglass("top", "trace.json", "--csv", "--interval", "20s", encoding="utf-8").stdout
        rows = [(row["name"], row["busy_pct"], row["sm_active_pct"]) for row in csv.DictReader(io.StringIO(text))]
        self.assertEqual(rows, [(SHOWN, "9.5", ""), (SHOWN, "29.5", "7"), (SHOWN, "49.5", "7")])
        entry = json.loads(
            self.warpglass("top", "trace.json", "--json", "--once", "--from", "41s", encoding="utf-8").stdout
        )
        (device,) = entry["devices"]
        self.assertEqual((entry["replay"], device["sensors"]["busy_pct"], device["sources"]), (True, 40, {}))
        self.assertEqual(device["name"], HOSTILE.decode(errors="replace"))

    def test_names_the_cause_of_bad_usage(self):
        write_trace(self.folder / "trace.json")
        for words, cause in (
            ("--json --csv", "together"),
            ("--count 3", "for a log"),
            ("--once --from 1s", "for a replay"),
            ("--csv --interval 1ms", "100ms"),
            ("--once --sort size", "not memory"),
            ("--once missing.warp", "missing.warp"),
            ("--once trace.json --from 2m", "past the"),
            ("--csv trace.json --from 2m", "past the"),
        ):
            self.assertIn(cause, self.warpglass("top", *words.split(), status=2).stderr)
