"""Keeps visitors coming to a server, and judges whether what it holds stays flat.

The first third of the time is warm-up. Visitors hold something while they are there, so each level is judged by its
floor: the lower quartile of memory, and the fewest descriptors and threads. It is flat if the floor of the last third
exceeds that of the middle third by no more than FLATNESS allows.
"""

import os
import random
import threading
import time
from collections import Counter
from pathlib import Path
from statistics import quantiles

SECONDS = 60 * float(os.environ.get("ENDURANCE_MINUTES", 30))


def lower_quartile(values):
    return quantiles(values, n=4)[0]


# The history is given up an eighth at a time, so memory swings by a few MB.
FLATNESS = {"memory in MB": (lower_quartile, 3), "descriptors": (min, 0), "threads": (min, 0)}


def levels_of(pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return {
        "memory in MB": int(status["VmRSS"].split()[0]) * 1024 / 1e6,
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": int(status["Threads"]),
    }


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Visitors:
    """Each kind has a thread, which rests for about so many seconds between visits."""

    def __init__(self, rests):
        self.visits, self.failures = Counter(), []
        self.over = threading.Event()
        self.began = time.monotonic()
        self.threads = [threading.Thread(target=self._repeat, args=each, daemon=True) for each in rests.items()]
        for thread in self.threads:
            thread.start()

    def _repeat(self, visit, rest):
        while not self.over.wait(random.uniform(0, 2 * rest)):
            try:
                visit()
                self.visits[visit.__name__.replace("_", " ")] += 1
            except Exception as error:
                self.failures.append(f"{visit.__name__} at {time.monotonic() - self.began:.0f} s: {error!r:.300}")

    def dismiss(self):
        self.over.set()
        for thread in self.threads:
            thread.join()


def soak(case, title, server, rests):
    """`rests` maps each visit, a function that fails if it is badly served, to the seconds between two."""
    visitors, samples = Visitors(rests), []
    while time.monotonic() < visitors.began + SECONDS and server.poll() is None:
        samples.append(levels_of(server.pid))
        time.sleep(0.5)
    case.assertIsNone(server.poll(), "the server ended")
    core_pct = 100 * cpu_seconds(server.pid) / SECONDS
    visitors.dismiss()

    third = len(samples) // 3
    lines = [f"{title}: {SECONDS / 60:g} minutes, {core_pct:.1f} % of a core"]
    lines.append("  visits: " + ", ".join(f"{count} {name}" for name, count in sorted(visitors.visits.items())))
    risen = []
    for name, (level, allowed) in FLATNESS.items():
        values = [sample[name] for sample in samples]
        middle, last = level(values[third : 2 * third]), level(values[2 * third :])
        tenths = " ".join(
            f"{level(values[at * len(values) // 10 : (at + 1) * len(values) // 10]):.3g}" for at in range(10)
        )
        lines.append(
            f"  {name}: floor {middle:.3g}, then {last:.3g} (may rise by {allowed}); "
            f"peak {max(values):.3g}; by tenths {tenths}"
        )
        if last > middle + allowed:
            risen.append(name)
    print("\n".join(lines + [f"  failed: {failure}" for failure in visitors.failures[:10]]), flush=True)
    case.assertEqual(risen, [], "these did not stay flat")
    case.assertEqual(len(visitors.failures), 0, "visitors were badly served")
    case.assertEqual(len(visitors.visits), len(rests), "too short for every kind of visitor to come")
