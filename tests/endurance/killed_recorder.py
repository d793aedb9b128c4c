"""Kills the recorder at random moments, and holds each file against what the program did."""

import os
import random
import sqlite3
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

from harness import PATIENCE, WARPGLASS, Case, cuda, total

KILLS = int(os.environ.get("ENDURANCE_KILLS", 200))
RATE, KERNELS = 500, 1500
PERIOD_NS = 10**9 // RATE
PROGRAM = ["sh", "-c", '"$@"; echo $?', "sh", *cuda(f"device 0 rate {RATE} kernels {KERNELS} say done exit 7")]


def possible_durations():
    """Of each of cuda_program's kernels. It draws three numbers for one, the last two in the compiler's order."""
    draws = [pow(48271, at + 1, 2**31 - 1) for at in range(3 * KERNELS)]
    lengths = [PERIOD_NS * 7 // 16 + draw % (PERIOD_NS // 8 + 1) for draw in draws]
    return lengths[1::3], lengths[2::3]


def query(path, sql):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=PATIENCE)) as database:
        return database.execute(sql).fetchall()


def committed_spans(path):
    with suppress(sqlite3.OperationalError):  # there is no file yet, or no table in it
        return query(path, "SELECT total(row_count) FROM chunks WHERE table_name = 'spans'")[0][0]
    return 0


def is_committing(path):
    """SQLite blanks the start of its journal when a commit is complete."""
    with suppress(FileNotFoundError), open(f"{path}-journal", "rb") as journal:
        return any(journal.read(8))
    return False


class Kills(Case):
    def test_every_file_is_whole_up_to_its_last_commit(self):
        self.durations = possible_durations()
        with ThreadPoolExecutor(4) as pool:
            outcomes = list(pool.map(self.outcome_of, range(KILLS)))
        tally = Counter(outcome for outcome, _ in outcomes)
        print(f"recorder: {KILLS} kills, after which {sum(kernels for _, kernels in outcomes)} kernels were checked")
        print("\n".join(f"  {number:3} {outcome}" for outcome, number in tally.most_common()), flush=True)
        self.assertFalse([outcome for outcome in tally if outcome.startswith("FAILED")])
        self.assertTrue(any(kernels for _, kernels in outcomes))

    def outcome_of(self, number):
        try:
            return self.kill_and_check(self.folder / f"{number}.warp", is_aimed=number % 4 == 0)
        except (AssertionError, sqlite3.Error, subprocess.TimeoutExpired) as error:
            return f"FAILED: {error!r:.300}", 0

    def kill_and_check(self, path, is_aimed):
        """A commit is brief, so an aimed kill waits for one. A fifth of all kills come while the recorder starts."""
        command = [WARPGLASS, "run", "-o", path, "--", *PROGRAM]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=self.environment, text=True, **pipes) as recorder:
            time.sleep(random.uniform(0, 0.06) if random.random() < 0.2 else random.uniform(0, KERNELS / RATE + 0.3))
            committed = committed_spans(path)
            while is_aimed and not is_committing(path) and recorder.poll() is None:
                time.sleep(0.0005)
            recorder.kill()
            output = recorder.communicate(timeout=PATIENCE)[0]

        if not path.exists():
            self.assertEqual(committed, 0, "the file is gone")
            self.assertIn(output, ["done\n7\n", ""], "the program was harmed")
            return "before there was a file", 0
        was_committing = is_committing(path)
        report = self.report(path)
        kernels = total(report, "kernels")
        self.assertIn(output, ["done\n7\n"] if committed or kernels else ["done\n7\n", ""], "the program was harmed")
        self.check_rows(path, kernels, committed)
        if not report["loss"]["truncated"]:
            self.assertEqual(kernels, KERNELS, "the file is cut, and does not say so")
            return "after the recording was finished", kernels
        if was_committing:
            return "within a commit", kernels
        return "between two commits" if kernels else "before any kernel was committed", kernels

    def check_rows(self, path, kernels, committed):
        self.assertEqual(query(path, "PRAGMA integrity_check"), [("ok",)])
        tables = path.with_suffix(".sqlite")
        self.warpglass("export", path, "-o", tables)
        self.assertGreaterEqual(query(tables, "SELECT count(*) FROM spans")[0][0], committed, "committed rows are gone")
        rows = query(tables, "SELECT link, name, duration_ns FROM timeline WHERE kind = 'kernel' ORDER BY link")
        expected = [
            list(zip(count(1), ["scale(float*, int)"] * kernels, each, strict=False)) for each in self.durations
        ]
        self.assertTrue(rows in expected, "the kernels are not the first that the program launched")
        launches = query(tables, "SELECT count(*) FROM launches WHERE call = 'cudaLaunchKernel'")
        self.assertEqual(launches, [(kernels,)], "a kernel lacks its launch")
