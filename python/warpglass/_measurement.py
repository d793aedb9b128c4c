"""The statistics of one training step. They are reduced on the device, to a few numbers for each layer."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from . import _readback
from ._layers import Layer

# Of each parameter, so many elements are kept over a step. A whole copy could run the device out of memory.
_SAMPLED_ELEMENTS = 4096
# Low for a GPU, so that the cost of its work, which the host cannot time, is not underrated.
_DEVICE_BYTES_PER_SECOND = 200e9
_MEASURABLE_TYPES = (torch.float32, torch.bfloat16, torch.float16, torch.float64)


@dataclass
class _Term:
    """A part of a sum of squares."""

    layer: str
    quantity: str
    norm: Any
    weight: float


def local_part(tensor: Any) -> Any | None:
    """What can be measured with no side effect. An operation on a sharded tensor could wait for other ranks."""
    if type(tensor).__name__ == "DTensor":
        tensor = tensor._local_tensor
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or tensor.dtype not in _MEASURABLE_TYPES:
        return None
    is_plain = tensor.layout == torch.strided and not tensor.is_nested and not tensor.is_meta
    return tensor.detach() if is_plain and tensor.numel() > 0 else None


def _sample_of(weights: Any) -> Any | None:
    """A view of evenly spread elements."""
    if not weights.is_contiguous() and not weights.is_contiguous(memory_format=torch.channels_last):
        return None
    count = weights.numel()
    stride = max(count // _SAMPLED_ELEMENTS, 1)
    while math.gcd(stride, count) != 1:  # or it would keep to a few columns
        stride += 1
    return weights.as_strided(((count - 1) // stride + 1,), (stride,))


class Measurement:
    def __init__(self, prefix: str) -> None:
        self.device_seconds = 0.0
        self._prefix = prefix
        self._terms: list[_Term] = []
        self._samples: list[tuple[str, Any, Any, float]] = []

    def add_activation(self, layer: Layer, output: Any) -> None:
        if (values := local_part(output)) is not None:
            self._add(layer.name, "activation_rms", values, 1 / values.numel())

    def add_gradients(self, layers: list[Layer]) -> None:
        counted: set[int] = set()  # layers may share a parameter
        for layer in layers:
            for parameter in layer.parameters():
                if (gradient := local_part(parameter.grad)) is None:
                    continue
                norm = self._add(layer.name, "gradient_norm", gradient)
                if id(parameter) not in counted:
                    counted.add(id(parameter))
                    self._terms.append(_Term("", "gradient_norm", norm, 1))

    def before_update(self, layers: list[Layer]) -> None:
        for layer in layers:
            for parameter in layer.parameters():
                if (weights := local_part(parameter)) is None:
                    continue
                self._add(layer.name, "weight_norm", weights)
                if parameter.requires_grad and (sample := _sample_of(weights)) is not None:
                    self._samples.append((layer.name, parameter, sample.clone(), weights.numel() / sample.numel()))

    def after_update(self, log: Callable[[dict[str, float]], None]) -> None:
        # Some optimizers give a parameter new storage, so it is looked at anew.
        for name, parameter, before, weight in self._samples:
            if (after := _sample_of(local_part(parameter))) is not None:
                self._add(name, "weight_change", after - before, weight)
        labels = [(term.layer, term.quantity, term.weight) for term in self._terms]
        prefix = self._prefix
        _readback.read([term.norm for term in self._terms], lambda norms: log(_series_of(prefix, labels, norms)))

    def _add(self, layer: str, quantity: str, values: Any, weight: float = 1) -> Any:
        norm = torch.linalg.vector_norm(values, dtype=torch.promote_types(values.dtype, torch.float32))
        self._terms.append(_Term(layer, quantity, norm, weight))
        if not values.is_cpu:
            self.device_seconds += values.numel() * values.element_size() / _DEVICE_BYTES_PER_SECOND
        return norm


def _series_of(prefix: str, labels: list[tuple[str, str, float]], norms: list[float]) -> dict[str, float]:
    squares: defaultdict[tuple[str, str], float] = defaultdict(float)
    for (layer, quantity, weight), norm in zip(labels, norms, strict=True):
        squares[layer, quantity] += weight * norm * norm
    series = {}
    for (layer, quantity), square in squares.items():
        whole = squares[layer, "weight_norm"] if quantity == "weight_change" else 1
        if whole != 0:
            series[f"layer/{layer}/{quantity}" if layer else prefix + quantity] = math.sqrt(square / whole)
    return series
