"""Puts a program's own ranges, values and training run on warpglass's timeline."""

from ._library import Error, InputError

__all__ = ["Error", "InputError"]
