"""`probe` measures every ceiling of the first CUDA device."""

import json
from collections.abc import Iterator

from bundle import Bundle
from table import Row


def check(bundle: Bundle) -> Iterator[Row]:
    command = [str(bundle.warpglass), "probe", "--json", "--device", "cuda:0"]
    (device,) = json.loads(bundle.output_of(command, {"XDG_CACHE_HOME": str(bundle.scratch)}))["devices"]
    for key, details in device["details"].items():
        if device[key] is None:
            # Some cards have no tensor ceiling that we can measure.
            yield Row(key, details["absent"], "", "measured", None if key == "tensor_flops" else False)
        else:
            yield Row(key, f"{device[key]:.3g}", details["method"] or "", "measured", device[key] > 0)
