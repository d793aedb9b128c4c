"""Devices and their health, profiles and recordings, marks on a program's own timeline, signal transforms and charts.

The marks (`range`, `mark`, `log` and `watch`) do nothing unless the program is recorded, wait for no device, and raise
no exception. Everything else raises `warpglass.Error`.
"""

import importlib
from typing import TYPE_CHECKING

from ._library import Error, InputError, UnavailableError
from ._marks import is_recorded, log, mark, range
from ._watch import watch

if TYPE_CHECKING:
    from . import chart as chart
    from . import dash as dash
    from . import signal as signal
    from ._devices import Device, HealthFinding, Machine
    from ._monitor import Change, Monitor, Subscription, devices, health, pick_device
    from ._profile import Profile, profile
    from ._recording import Recording
    from ._recording import open as open
    from ._statistics import CounterStatistics, RangeStatistics, Statistics
    from ._table import Table
    from ._verdict import Finding, Kernel

    __version__: str

# Without `open`, which would hide Python's own.
__all__ = [
    "Change",
    "CounterStatistics",
    "Device",
    "Error",
    "Finding",
    "HealthFinding",
    "InputError",
    "Kernel",
    "Machine",
    "Monitor",
    "Profile",
    "RangeStatistics",
    "Recording",
    "Statistics",
    "Subscription",
    "Table",
    "UnavailableError",
    "devices",
    "health",
    "is_recorded",
    "log",
    "mark",
    "pick_device",
    "profile",
    "range",
    "watch",
]

# These are imported on first use, so that a program that only makes marks starts at once, and needs no NumPy.
_PACKAGES = ("chart", "dash", "signal")
_MODULES = {
    "_devices": ("Device", "HealthFinding", "Machine"),
    "_monitor": ("Change", "Monitor", "Subscription", "devices", "health", "pick_device"),
    "_profile": ("Profile", "profile"),
    "_recording": ("Recording", "open"),
    "_statistics": ("CounterStatistics", "RangeStatistics", "Statistics"),
    "_table": ("Table",),
    "_verdict": ("Finding", "Kernel"),
}

# A type checker that saw this would accept every misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _PACKAGES:
            return importlib.import_module(f".{name}", __name__)
        if name == "__version__":
            return importlib.import_module("._library", __name__).version()
        for module, names in _MODULES.items():
            if name in names:
                return globals().setdefault(name, getattr(importlib.import_module(f".{module}", __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """Without the packages, since `help` would import them all."""
    return sorted({*globals(), *__all__, "open"})
