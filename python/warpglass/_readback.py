"""Brings numbers from devices without waiting: a copy is queued, and looked at again at later calls."""

import os
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

_PLAIN_NUMBERS = (float, int)
_MOST_WAITING = 4096
_PATIENCE_AT_END_SECONDS = 1.0


class Unreadable(Exception):
    """A value that is no number, or that could be read only by waiting for a device."""


@dataclass
class _Copy:
    places: list[int]
    is_ready: Callable[[], bool]
    read: Callable[[], list[float]]


@dataclass
class _Reading:
    numbers: list[float]
    copies: list[_Copy]
    finish: Callable[[list[float]], None]


_waiting: deque[_Reading] = deque()
_collecting = threading.Lock()


def is_capturing_graph() -> bool:
    """Work queued during a capture would join the program's CUDA graph, and a query would spoil it."""
    cuda = sys.modules.get("torch.cuda")
    return cuda is not None and bool(cuda.is_initialized() and cuda.is_current_stream_capturing())


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def host_number(value: Any) -> float | None:
    """None for a number that is on a device."""
    if is_tensor(value):
        if value.is_cpu:
            return float(value.item())
        if value.numel() != 1:
            raise Unreadable("it has more than one element, or none")
        return None
    if isinstance(value, _PLAIN_NUMBERS):
        return float(value)
    if hasattr(value, "copy_to_host_async"):  # JAX
        return None
    if hasattr(value, "__cuda_array_interface__") or hasattr(value, "backing_device"):  # CuPy, Numba, TensorFlow
        raise Unreadable("reading it could wait for the device, so pass a Python number")
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise Unreadable(f"a {type(value).__name__} is not a number")
    return float(value.item() if hasattr(value, "item") else value)


def _copy_tensors(places: list[int], tensors: list[Any]) -> _Copy:
    torch = sys.modules["torch"]
    device = tensors[0].device
    backend = getattr(torch, device.type)
    together = tensors[0].reshape(1) if len(tensors) == 1 else torch.stack([each.reshape(()) for each in tensors])
    on_host = together.to("cpu", non_blocking=True)
    event = backend.Event()
    event.record(backend.current_stream(device))
    return _Copy(places, event.query, on_host.tolist)


def _copy_jax_array(place: int, array: Any) -> _Copy:
    array.copy_to_host_async()
    return _Copy([place], array.is_ready, lambda: [array.item()])


def read(values: Sequence[Any], finish: Callable[[list[float]], None]) -> None:
    """Calls `finish` with the values as they are now: at once if all are on the host, or else from `collect`."""
    numbers = [host_number(value) for value in values]
    reading = _Reading([0.0 if number is None else number for number in numbers], [], finish)
    if None not in numbers:
        return finish(reading.numbers)
    if len(_waiting) >= _MOST_WAITING:
        raise Unreadable(f"the device is more than {_MOST_WAITING:,} readings behind")
    alike: defaultdict[object, list[int]] = defaultdict(list)
    for place, value in enumerate(values):
        if numbers[place] is None and is_tensor(value):
            alike[value.device, value.dtype].append(place)
        elif numbers[place] is None:
            reading.copies.append(_copy_jax_array(place, value))
    for places in alike.values():
        reading.copies.append(_copy_tensors(places, [values[place].detach() for place in places]))
    _waiting.append(reading)


def collect() -> None:
    """Finishes, in order, the readings whose copies have arrived."""
    if not _waiting or is_capturing_graph() or not _collecting.acquire(blocking=False):
        return
    try:
        while _waiting:
            reading = _waiting.popleft()  # so that one whose query fails is not tried again
            if not all(copy.is_ready() for copy in reading.copies):
                return _waiting.appendleft(reading)
            for copy in reading.copies:
                for place, number in zip(copy.places, copy.read(), strict=True):
                    reading.numbers[place] = float(number)
            reading.finish(reading.numbers)
    finally:
        _collecting.release()


def collect_last() -> None:
    deadline = time.monotonic() + _PATIENCE_AT_END_SECONDS
    try:
        while _waiting and time.monotonic() < deadline:
            collect()
            time.sleep(0.001)
    except Exception:  # the device has failed, and the program has heard of it
        _waiting.clear()


def _forget_parents_readings() -> None:
    """A forked child cannot use its parent's device, even to free an event."""
    global _waiting, _collecting
    _parents.append(_waiting)
    _waiting, _collecting = deque(), threading.Lock()


_parents: list[object] = []
os.register_at_fork(after_in_child=_forget_parents_readings)
