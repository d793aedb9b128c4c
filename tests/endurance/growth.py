"""At ten times the input, each reader's time and memory grow no faster than it."""

import made_files
from capped import CappedCase

# Time is allowed a half more, for caches and for a machine that drifts. Work that grew as the square would take 100.
MOST_TIME, MOST_MEMORY = 15, 10
# What is read, its file, its maker, its usual count, and the command.
READERS = [
    ("PyTorch trace", "in.json", made_files.pytorch_trace, 100_000, "report"),
    ("trace of different names", "in.json", made_files.trace_of_different_names, 10_000, "report"),
    ("rocprofv3 table", "kernel_trace.csv", made_files.rocprof_table, 100_000, "report"),
    ("Nsight export", "in.sqlite", made_files.nsight_export, 100_000, "report"),
    ("kernel log", "dmesg.txt", made_files.kernel_log, 200_000, "health --kernel-log"),
    ("price table", "prices.csv", made_files.price_table, 100_000, "chart -o out.png"),
    ("market feed", "feed.jsonl", made_files.market_feed, 100_000, "chart -o out.png --replay"),
    ("capture, scanned", "in_250k.cu8", made_files.capture, 10, "signal scan"),
    ("capture, drawn", "in_250k.cu8", made_files.capture, 100, "signal spectrogram -o out.png"),
]


class Growth(CappedCase):
    def least_use(self, command):
        uses = [self.use_of(*command) for _ in range(2)]
        self.assertIn(uses[0].status, (0, 1), uses[0].errors)  # a sick device gives 1
        return min(uses, key=lambda use: use.cpu_seconds)

    def judge(self, title, usual, large):
        time, memory = large.cpu_seconds / usual.cpu_seconds, large.peak_mb / usual.peak_mb
        reached = f"to {large.cpu_seconds:.1f} s and {large.peak_mb:.0f} MB"
        print(f"{title:28}time x{time:<6.1f}memory x{memory:<6.1f}{reached}")
        self.assertLess(time, MOST_TIME)
        self.assertLess(memory, MOST_MEMORY)

    def test_files_of_others(self):
        for title, name, make, count, command in READERS:
            with self.subTest(title):
                uses = []
                for size in (count, 10 * count):
                    make(self.folder / name, size)
                    uses.append(self.least_use([*command.split(), name]))
                self.judge(title, *uses)

    def test_recordings(self):
        for name, kernels in (("usual.warp", 100_000), ("large.warp", 1_000_000)):
            made_files.pytorch_trace(self.folder / "in.json", kernels)
            self.warpglass("export", "-o", name, "in.json")
        for command in ("report", "export -o out.csv", "report --html out.html"):
            with self.subTest(command):
                uses = [self.least_use([*command.split(), name]) for name in ("usual.warp", "large.warp")]
                self.judge(f".warp: {command.removesuffix(' out.html')}", *uses)
