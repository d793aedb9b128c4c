"""Devices that are read in the background, and changes in their health."""

import ctypes
import itertools
from collections.abc import Callable
from ctypes import POINTER, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

from ._devices import Device, Machine, NativeDevice, NativeMachine, device_of
from ._library import Handle, InputError, call


class _Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("period_ns", c_int64))


@dataclass(frozen=True)
class Change:
    #: None for a device that is new.
    before: Device | None
    #: None for one that is gone.
    after: Device | None


# They last until they are cancelled, whether or not the program keeps them.
_subscriptions: dict[int, "Subscription"] = {}
_numbers = itertools.count(1)


def _tell(number: int, before: Any, after: Any) -> None:
    if subscription := _subscriptions.get(number):
        subscription._function(Change(*(device_of(each) if each else None for each in (before, after))))


# One for all and for ever, since a function may cancel its own subscription.
_callback = ctypes.CFUNCTYPE(None, c_void_p, POINTER(NativeDevice), POINTER(NativeDevice))(_tell)


class Subscription:
    """It comes from `Monitor.on_change`, and can be used in a `with`."""

    def __init__(self, monitor: "Monitor", function: Callable[[Change], object]) -> None:
        if not callable(function):
            raise TypeError(f"{function!r} cannot be called")
        self._monitor, self._function, self._number = monitor, function, next(_numbers)
        handle = c_void_p()
        with monitor._handle as native:
            call("monitor_subscribe", native, _callback, c_void_p(self._number), ctypes.byref(handle))
            # No call may come once the interpreter has begun to shut down.
            self._handle = Handle(handle, "subscription_free", "subscription", frees_at_exit=True)
            _subscriptions[self._number] = self

    def cancel(self) -> None:
        """The function is never called after this. It waits for a call that is under way, unless made within one."""
        self._handle.close()
        _subscriptions.pop(self._number, None)

    def __enter__(self) -> "Subscription":
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


class Monitor:
    """Reads every device on threads of its own, until it is closed. It does not start CUDA, or survive a fork."""

    def __init__(self, period_s: float = 0.1) -> None:
        """Returns when every device has been read."""
        if not 0 < period_s < 1e9:
            raise InputError(f"{period_s} s is not a period")
        options = _Options(ctypes.sizeof(_Options), max(round(period_s * 1e9), 1))
        handle = c_void_p()
        call("monitor_start", ctypes.byref(options), ctypes.byref(handle))
        self._handle = Handle(handle, "monitor_stop", "monitor", frees_at_exit=True)

    def snapshot(self) -> Machine:
        """The latest readings. It never waits for a driver."""
        machine = POINTER(NativeMachine)()
        with self._handle as monitor:
            call("monitor_snapshot", monitor, ctypes.byref(machine))
        return Machine(machine)

    def on_change(self, function: Callable[[Change], object]) -> Subscription:
        """Calls the function, on the monitor's thread, when a device's state, status or findings have changed.

        An exception that it raises goes to `sys.unraisablehook`, which prints it.
        """
        return Subscription(self, function)

    def close(self) -> None:
        """Cancels its subscriptions too."""
        self._handle.close()
        for subscription in list(_subscriptions.values()):
            if subscription._monitor is self:
                subscription.cancel()

    def __enter__(self) -> "Monitor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def health() -> Machine:
    """One look at the machine, which takes a tenth of a second or so. To look often, keep a `Monitor`."""
    with Monitor() as monitor:
        return monitor.snapshot()


def devices() -> list[Device]:
    """The GPUs, and then the CPU."""
    return health().devices


def pick_device(*, vendor: str | None = None, least_free_bytes: float = 0) -> Device:
    """The best GPU to work on, as `Machine.pick` chooses."""
    return health().pick(vendor=vendor, least_free_bytes=least_free_bytes)[0]
