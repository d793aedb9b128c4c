"""Puts a program's own ranges, values and training run on warpglass's timeline.

Every call here does nothing unless the program is recorded, waits for no device, and raises no exception.
"""

from ._library import Error, InputError
from ._marks import is_recorded, log, mark, range
from ._watch import watch

__all__ = ["Error", "InputError", "is_recorded", "log", "mark", "range", "watch"]
