"""Writes seeds/captures, whose files are mostly binary. Run it from this folder."""

import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
from pathlib import Path

SAMPLES = bytes(range(64))
META = json.dumps(
    {
        "global": {"core:datatype": "ci16_le", "core:sample_rate": 1e6, "core:offset": 10, "core:num_channels": 2},
        "captures": [
            {"core:sample_start": 10, "core:frequency": 1e8, "core:header_bytes": 4},
            {"core:sample_start": 13, "core:global_index": 20, "core:datetime": "2024-01-31T12:00:00Z"},
        ],
        "annotations": [{"core:sample_start": 11, "core:sample_count": 2, "core:label": "a"}],
    }
).encode()
PAIR = {"a.sigmf-meta": META, "a.sigmf-data": SAMPLES}


def chunk(name: bytes, body: bytes, size: int | None = None) -> bytes:
    return name + struct.pack("<I", len(body) if size is None else size) + body


def wav(tag: int, channels: int, bits: int) -> bytes:
    return chunk(b"fmt ", struct.pack("<HHIIHH", tag, channels, 48000, 0, 0, bits))


def blue() -> bytes:
    keyword = struct.pack("<IHBcd", 24, 16, 7, b"D", 1e8) + b"RF_FREQ\0"
    header = b"BLUEEEEIEEEI" + struct.pack("<5i2di2s2xd", 0, 0, 0, 1, len(keyword), 536, 64, 1000, b"CI", 2.3e9)
    return (header.ljust(256, b"\0") + struct.pack("<2d", 0, 1e-6)).ljust(512, b"\0") + keyword + SAMPLES


def tar() -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for name, content in PAIR.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            member.pax_headers = {"path": name} if content is META else {}
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue().rstrip(b"\0")


def zipped() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("d/a.sigmf-meta"), META)
        archive.writestr(zipfile.ZipInfo("d/a.sigmf-data"), SAMPLES, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def npy(header: str) -> bytes:
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + SAMPLES


TUNING = chunk(b"auxi", struct.pack("<16HI", 2024, 1, 0, 31, *[0] * 12, 100_000_000))
WIDE_SIZES = chunk(b"ds64", struct.pack("<3q", 0, 64, 0))
SEEDS = {
    "pair": {"a.sigmf-meta 1us 3 1": META, "a.sigmf-data": SAMPLES},
    "collection": {"c.sigmf-collection": b'{"collection":{"core:streams":[{"name":"a","hash":"0"},["a"]]}}', **PAIR},
    "tar": {"a.sigmf": tar()},
    "zip": {"a.sigmf.zip 0 2 0 a": zipped()},
    "wav": {"SDRSharp_20170125_095238Z.wav": b"RIFF\0\0\0\0WAVE" + wav(1, 2, 16) + TUNING + chunk(b"data", SAMPLES)},
    "rf64": {"a_AF.wav": b"RF64\0\0\0\0WAVE" + WIDE_SIZES + wav(3, 1, 32) + chunk(b"data", SAMPLES, 2**32 - 1)},
    "blue": {"a.tmp": blue()},
    "gzip": {"g001_433.92M_250k.cu8.gz 2 1k": gzip.compress(SAMPLES, mtime=0)},
    "xz": {"name-f2.4e+09-s5.0e+06-t20160807180210.cfile.xz": lzma.compress(SAMPLES, preset=0)},
    "gqrx": {"gqrx_20240131_120000_145800000_1800000_fc.raw": SAMPLES},
    "npy": {"a.npy": npy("{'descr': '>c8', 'fortran_order': True, 'shape': (2, 4), }")},
    "text": {"a.csv": b'# a matrix\n;0;1\nx;1,5;"(1-2j)"\ny;2e3;3i\n'},
    "sensors-table": {"sensors.csv": b"Name;East (m);north_m\na;1.000,5;-\n"},
    "sensors-json": {"sensors.json": b'{"sensors":[{"east_m":1e3,"northM":null}]}'},
}

for seed, files in SEEDS.items():
    parts = [name.encode() + b"\n" + content for name, content in files.items()]
    Path("seeds/captures", seed).write_bytes(b"\n%%\n".join(parts))
