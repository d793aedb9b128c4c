"""Profiles itself three times, long after CUDA has started. Prints what each profile holds, as JSON."""

import json
import time
from typing import Any

import torch
import warpglass
from workloads import tiny_kernels, training


def profile_of(step: Any, steps: int) -> dict[str, Any]:
    torch.cuda.synchronize()
    before = time.monotonic()
    with warpglass.profile(quiet=True) as profile:
        started = time.monotonic()
        for _ in range(steps):
            with warpglass.range("step"):
                step()
        launched = time.monotonic()  # with no wait for the device
    return {
        "start_s": started - before,
        "stop_s": time.monotonic() - launched,
        "device_ns": profile.ranges["step"].device_ns,
        "report": profile.recording.report,
    }


def main() -> None:
    tiny, train = tiny_kernels(), training()
    tiny(), train()
    first = profile_of(tiny, 5)
    tiny()
    print(json.dumps([first, profile_of(tiny, 3), profile_of(train, 10)]))


if __name__ == "__main__":
    main()
