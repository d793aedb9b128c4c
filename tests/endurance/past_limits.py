"""Input just past each limit of docs/limits.md that a file or a command can reach is refused, soon and by name."""

import gzip
import re
import tarfile
from itertools import repeat

from capped import CappedCase
from made_files import ROCPROF_HEADING, capture, kernel_event, launch_event, npy_header, write, write_events

MIB = 1 << 20
MOST_CPU_SECONDS = 20


def mebibytes(count, filler="x"):
    return repeat(filler * (MIB // len(filler)), count)


def plainly(text):
    return re.sub(r",(?=\d{3})|\.0+\b", "", text)


class PastLimits(CappedCase):
    def setUp(self):
        super().setUp()
        self.input = self.folder / "in"
        self.uses = []

    def tearDown(self):
        seconds, peak = (max(getattr(use, key) for use in self.uses) for key in ("cpu_seconds", "peak_mb"))
        print(f"{self.id().split('test_')[1]:14}{len(self.uses):3} inputs, within {seconds:.1f} s and {peak:.0f} MB")

    def refuse(self, command, naming, *more):
        with self.subTest(command=command, naming=naming):
            self.uses.append(use := self.use_of(*command.split(), *more))
            self.assertIn(use.status, (2, 125), use.errors)
            self.assertIn(plainly(naming), plainly(use.errors))
            self.assertLess(use.cpu_seconds, MOST_CPU_SECONDS)

    def test_traces(self):
        start = '{"traceEvents":[{"ph":"X","args":'
        write(self.input, start, '"', mebibytes(5), '"}]}')
        self.refuse("report in", "4 MiB")
        write(self.input, start, "[", mebibytes(17, "1,"), "1]}]}")
        self.refuse("report in", "16 MiB")
        write(self.input, start, "[" * 129, "]" * 129, "}]}")
        self.refuse("report in", "128")
        write(self.input, ROCPROF_HEADING, mebibytes(5))
        self.refuse("report in", "4 MiB")
        counter = '{{"ph":"C","name":"c{}","pid":0,"ts":1,"args":{{"value":1}}}}'.format
        for most, event in (
            (262_144, lambda at: launch_event(at, pid=at + 1)),
            (262_144, lambda at: launch_event(at, tid=at + 1)),
            (262_144, lambda at: kernel_event(at, stream=at)),
            (4_096, lambda at: kernel_event(at, device=at)),
            (4_096, counter),
            (1_048_576, '{{"ph":"B","name":"open","pid":1,"tid":1,"ts":{}}}'.format),
        ):
            write_events(self.input, map(event, range(most + 1)))
            self.refuse("report in", f"{most:,}")
        write_events(self.input, [kernel_event(0)])
        for _ in range(4):
            self.input.write_bytes(gzip.compress(self.input.read_bytes()))
        self.refuse("report in", "binary")

    def test_options(self):
        write_events(self.input, [kernel_event(0)])
        self.refuse("run --counter-rate 20001 true", "20,000")
        self.refuse("run --stack-rate 1001 true", "1,000")
        self.refuse("run --max-size 1000KiB true", "1 MiB")
        self.refuse("diff in in --fail-if-slower 10001", "10,000")
        self.refuse("report in --kernel", "repeats too much", "g{4097}")
        self.refuse("run --break", "1,000", "loss > 1" + " or loss > 1" * 90, "true")
        self.refuse("run --break", "32", "(" * 33 + "loss > 1" + ")" * 33, "true")
        self.refuse("run", "64", *(f"--break=loss > {at}" for at in range(65)), "true")
        self.refuse("serve --alert", "7 days", "power_watts > 1 for 169h")
        self.refuse("serve", "64", *(f"--alert=power_watts > {at}" for at in range(65)))
        write(self.input, "# a remark\n" * 1500)
        self.refuse("serve --config in", "16 KiB")

    def test_captures(self):
        meta = self.folder / "in.sigmf-meta"
        (self.folder / "in.sigmf-data").write_bytes(bytes(MIB))
        write(meta, '{"global":{"core:datatype":"cu8"}', mebibytes(64, " "), "}")
        self.refuse("signal info in.sigmf-meta", "64 MiB")
        for channels, command, naming in ((65_537, "info", "65,536"), (257, "ica", "256")):
            write(meta, f'{{"global":{{"core:datatype":"cu8","core:num_channels":{channels}}}}}')
            self.refuse(f"signal {command} in.sigmf-meta", naming)
        with tarfile.open(self.folder / "in.sigmf", "w", format=tarfile.USTAR_FORMAT) as archive:
            for at in range(100_001):
                archive.addfile(tarfile.TarInfo(str(at)))
        self.refuse("signal info in.sigmf", "100,000")

    def test_arrays(self):
        with self.input.open("wb") as file:
            file.write(npy_header((16_385, 16_384)))
            file.truncate(128 + 4 * 16_385 * 16_384)
        self.refuse("signal lasso in in", "268,435,456")
        write(self.input, mebibytes(5, "1,"), "1\n")
        self.refuse("signal lasso in in", "4 MiB")
        write(self.input, repeat("1," * 1023 + "1\n", 131_073))
        self.refuse("signal lasso in in", "134,217,728")
        for most in (1_024, 100_000):
            write(self.input, "east_m,north_m,bearing_deg,bearing_sigma_deg\n", repeat("0,0,1,1\n", most + 1))
            self.refuse("signal locate in", f"{most:,}")

    def test_transforms(self):
        capture(self.folder / "in.cu8", 6)
        for command, naming in (
            ("psd --fft-size 1048577", "1,048,576"),
            ("wvd --fft-size 8193", "8,192"),
            ("fam --fft-size 4097", "4,096"),
            ("wvd --smoothing 513", "512"),
            ("dna --regions 65537", "65,536"),
            ("wvd --rows 300000 --step 1", "rows"),
            ("scan --max-bursts 1000001", "1,000,000"),
            ("lasso --max-iterations 1000001 in.cu8", "1,000,000"),
        ):
            self.refuse(f"signal {command} in.cu8", naming)

    def test_prices(self):
        write(self.input, "time,close\n", "1" * 65_537, "\n")
        self.refuse("chart in", "64 KiB")
        write(self.input, "time,close\n", repeat("1500000000,1\n" * 1000, 10_001))
        self.refuse("chart in", "10,000,000")
        with gzip.open(self.input, "wt", compresslevel=1) as file:
            file.writelines(["time,close,note\n", *repeat("1500000000,1," + "x" * 1010 + "\n", 513 * 1024)])
        self.refuse("chart in", "512 MiB")
        write(self.input, '{"type":"', mebibytes(33), '"}\n')
        self.refuse("chart --replay in", "32 MiB")
        write(self.input, "time,close\n1500000000,1\n1500000060,2\n")
        self.refuse("chart in --size 8001x600", "8,000")
        self.refuse("chart in --ratio 9", "0.5 to 8")
        self.refuse("chart in -i sma:100001", "100,000")
        self.refuse("chart in -i", "16", ",".join(f"sma:{period + 2}" for period in range(17)))
        self.refuse("chart in --interval 53w", "52")
