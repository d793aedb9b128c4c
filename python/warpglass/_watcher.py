"""Follows an optimizer's steps, and measures as many of them as its share of the time allows.

Nothing is put on the model, which is then saved, copied and compiled as if we were not there: activations come from one
of PyTorch's global hooks, which is set only for a forward pass that is measured.
"""

import sys
import time
import weakref
from collections.abc import Callable
from typing import Any

import torch

from . import _layers, _marks, _readback, _recorder
from ._measurement import Measurement

_SHARE_OF_TIME = 0.004
_MOST_GROUPS = 8
# A pass that goes on for longer is not of this model, or not of its training.
_MOST_CALLS_PER_MODULE = 8


def _uses_compiler() -> bool:
    """A global hook would make compiled code compile again."""
    return getattr(sys.modules.get("torch._dynamo.convert_frame"), "FRAME_COUNTER", 0) > 0


def _has_closure(positional: tuple[Any, ...], named: dict[str, Any]) -> bool:
    """Then the forward and backward passes run within the step, as under Lightning."""
    return any(map(callable, (*positional, named.get("closure"))))


class Watcher:
    def __init__(self, recorder: _recorder.Recorder, model: Any, optimizer: Any, number: int) -> None:
        self.number = number
        self._recorder = recorder
        self._model = model
        self._prefix = "" if number == 1 else f"{number}:"
        rate = f"{self._prefix}learning_rate"
        self._rate_names = [rate, *(f"{rate}/{index}" for index in range(1, _MOST_GROUPS))]
        self._layers = _layers.layers_of(model, self._prefix)
        self._module_count = sum(1 for _ in model.modules())
        self._steps = 0.0
        self._next_measurement = 0.0
        self._measurement: Measurement | None = None
        self._cost = 0.0
        self._is_wired = False
        self._wiring: _layers.Wiring | None = None
        self._unseen: dict[int, _layers.Layer] = {}
        self._calls_left = 0
        self._remove_forward_hook: Callable[[], object] = lambda: None
        self._remove_before_step_hook: Callable[[], object] = lambda: None
        self._has_stopped = False
        optimizer.register_step_post_hook(self._as_hook(Watcher._after_step))
        self._describe()

    def stop(self) -> None:
        """The optimizer's hooks stay, and do nothing: it may be going through its list of them."""
        self._remove_forward_hook()
        self._measurement = self._wiring = None
        self._has_stopped = True

    def _as_hook(self, method: Callable[..., None]) -> Callable[..., None]:
        weak_self = weakref.ref(self)

        def hook(*arguments: Any) -> None:
            if _recorder.is_being_compiled():
                return
            watcher = weak_self()
            if watcher is None or watcher._has_stopped:
                return
            try:
                if watcher._measurement and _readback.is_capturing_graph():
                    return
                method(watcher, *arguments)
            except Exception as error:
                watcher.stop()
                watcher._recorder.notice(f"warpglass.watch stopped: {_recorder.first_line_of(error)}")

        return hook

    def _describe(self) -> None:
        self._recorder.describe_model(self.number, _layers.topology_json(self._model, self._layers))

    def _begin_measurement(self, optimizer: Any) -> None:
        self._measurement, self._cost = Measurement(self._prefix), 0.0
        self._remove_before_step_hook = optimizer.register_step_pre_hook(self._as_hook(Watcher._before_step)).remove
        if _uses_compiler():
            return self._recorder.notice("warpglass.watch measures no activations in a program that uses torch.compile")
        self._unseen = {id(layer.module): layer for layer in self._layers}
        self._calls_left = _MOST_CALLS_PER_MODULE * self._module_count
        self._wiring = None if self._is_wired else _layers.Wiring()
        handle = torch.nn.modules.module.register_module_forward_hook(self._as_hook(Watcher._after_forward))
        self._remove_forward_hook = weakref.finalize(self, handle.remove)

    def _after_forward(self, module: Any, _: Any, output: Any) -> None:
        start = time.perf_counter()
        layer = self._unseen.pop(id(module), None) if self._model.training else None
        tensor = next(_layers.tensors_in(output, torch.Tensor), None) if layer else None
        if layer and tensor is not None and self._measurement:
            self._measurement.add_activation(layer, tensor)
        self._cost += time.perf_counter() - start
        if layer and tensor is not None and self._wiring:
            self._wiring.see(layer, tensor)
        self._calls_left -= 1
        if module is self._model or self._calls_left <= 0:
            self._end_forward()

    def _end_forward(self) -> None:
        self._remove_forward_hook()
        wiring, self._wiring = self._wiring, None
        if wiring and wiring.order:
            self._is_wired = True
            self._layers = [*wiring.order.values(), *(each for each in self._layers if each.name not in wiring.order)]
            self._describe()

    def _before_step(self, _: Any, positional: tuple[Any, ...], named: dict[str, Any]) -> None:
        if not self._measurement:
            return
        start = time.perf_counter()
        self._measurement.before_update(self._layers)
        if not _has_closure(positional, named):
            self._measurement.add_gradients(self._layers)
        self._cost += time.perf_counter() - start

    def _after_step(self, optimizer: Any, positional: tuple[Any, ...], named: dict[str, Any]) -> None:
        self._steps += 1
        if measurement := self._measurement:
            self._measurement = None
            self._remove_before_step_hook()
            self._end_forward()
            start, time_ns, recorder = time.perf_counter(), time.monotonic_ns(), self._recorder
            if _has_closure(positional, named):
                measurement.add_gradients(self._layers)
            measurement.after_update(lambda series: recorder.log(series, time_ns))
            end = time.perf_counter()
            self._next_measurement = end + (self._cost + end - start + measurement.device_seconds) / _SHARE_OF_TIME
        _marks.log_with_next(self._recorder, self._progress(optimizer))
        if time.perf_counter() >= self._next_measurement and self._recorder.takes_values():
            self._begin_measurement(optimizer)

    def _progress(self, optimizer: Any) -> dict[str, Any]:
        values: dict[str, Any] = {} if self.number > 1 or _marks.has_logged_step else {"step": self._steps}
        for index, group in enumerate(optimizer.param_groups):
            if index < _MOST_GROUPS and (rate := group.get("lr")) is not None:
                values[self._rate_names[index]] = rate
        return values
