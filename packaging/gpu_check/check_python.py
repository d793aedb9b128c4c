"""The Python package on a real GPU: its choice of a device, and arrays of PyTorch and CuPy through DLPack."""

import dataclasses
import importlib
import importlib.util
import json
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from bundle import Bundle, CheckError
from table import Row
from transform_peers import MOST_DIFFERENCE, best_seconds, difference, noisy_qpsk

SAMPLES = 1_000_000
SECONDS = 0.2


def transforms_of(signal: Any) -> dict[str, Any]:
    return {
        "psd": lambda x, **place: signal.psd(x, **place).power,
        "spectrogram": lambda x, **place: signal.spectrogram(x, **place).values,
        "wvd": lambda x, **place: signal.wvd(x, step=100, **place).values,
        "fam": lambda x, **place: signal.fam(x[:100_000], **place).surface,
    }


def agreement(title: str, numpy: Any, ours: Any, expected: Any) -> Row:
    apart = difference(numpy, ours.ravel(), expected.ravel())
    return Row(
        f"{title}: differs from the CPU by", f"{apart:.1e}", "", f"{MOST_DIFFERENCE:.0e}", apart <= MOST_DIFFERENCE
    )


def torch_rows(warpglass: Any, numpy: Any, torch: Any) -> Iterator[Row]:
    picked = warpglass.pick_device()
    ordinal = picked.cuda_ordinal()
    theirs = str(torch.cuda.get_device_properties(ordinal).uuid)
    yield Row(
        "the picked GPU's ordinal", f"cuda:{ordinal}", f"PyTorch's is {theirs}", picked.uuid, theirs in picked.uuid
    )

    x = noisy_qpsk(numpy, SAMPLES)
    resident = torch.from_numpy(x).cuda(ordinal)
    for name, transform in transforms_of(warpglass.signal).items():
        # The samples are written on a side stream that is still busy when they are handed over.
        side = torch.cuda.Stream(ordinal)
        late = torch.zeros_like(resident)
        torch.cuda.synchronize(ordinal)
        with torch.cuda.stream(side):
            torch.cuda._sleep(200_000_000)
            late.copy_(resident)
            result = torch.from_dlpack(transform(late))
            if result.device != resident.device:
                raise CheckError(f"the result of {name} is on {result.device}")
            values = result.cpu().numpy()
        yield agreement(f"{name} of a tensor on a busy stream", numpy, values, transform(x, device="cpu"))
        seconds = best_seconds(partial(transform, resident), SECONDS)
        yield Row(f"{name} of a tensor, with the result on the GPU", f"{1e3 * seconds:.3g} ms")


def cupy_rows(warpglass: Any, numpy: Any, cupy: Any) -> Iterator[Row]:
    x = noisy_qpsk(numpy, SAMPLES)
    with cupy.cuda.Stream(non_blocking=True):
        for name, transform in transforms_of(warpglass.signal).items():
            values = cupy.from_dlpack(transform(cupy.asarray(x) * 1)).get()
            yield agreement(f"{name} of a CuPy array", numpy, values, transform(x, device="cpu"))


def all_rows() -> Iterator[Row]:
    warpglass = importlib.import_module("warpglass")
    gpu = warpglass.pick_device()
    power = gpu.sensors["power_watts"]
    yield Row(f"{gpu.name}: power", f"{power} W", gpu.status, "a reading", power is not None)
    for name, rows in (("torch", torch_rows), ("cupy", cupy_rows)):
        if importlib.util.find_spec(name) is None:
            yield Row(f"arrays of {name}", "skipped: this Python lacks it; set PYTHON to one that has it")
        else:
            yield from rows(warpglass, importlib.import_module("numpy"), importlib.import_module(name))


def check(bundle: Bundle) -> Iterator[Row]:
    """In a process of its own, since a context that stayed would disturb the checks that follow."""
    package = {"PYTHONPATH": str(bundle.folder / "lib/warpglass/python")}
    yield from (Row(*fields) for fields in json.loads(bundle.output_of([sys.executable, "-B", __file__], package)))


if __name__ == "__main__":
    print(json.dumps([dataclasses.astuple(row) for row in all_rows()]))
