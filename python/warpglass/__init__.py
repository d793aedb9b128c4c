"""Puts a program's own ranges, values and training run on warpglass's timeline.

Every call here does nothing unless the program is recorded, waits for no device, and raises no exception.
"""

import importlib
from types import ModuleType

from ._library import Error, InputError
from ._marks import is_recorded, log, mark, range
from ._watch import watch

__all__ = ["Error", "InputError", "is_recorded", "log", "mark", "range", "watch"]


def __getattr__(name: str) -> ModuleType:
    """These need NumPy or Dash, so they are imported on first use."""
    if name in ("chart", "dash"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
