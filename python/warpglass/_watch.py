"""`watch`, which imports PyTorch only in a program that may be recorded."""

import contextlib
import itertools
import weakref
from typing import TYPE_CHECKING, Any

from . import _layers, _recorder

if TYPE_CHECKING:
    from ._watcher import Watcher

_watchers: "weakref.WeakKeyDictionary[Any, Watcher]" = weakref.WeakKeyDictionary()
# Models by their optimizers, until the program's first profile.
_waiting: "weakref.WeakKeyDictionary[Any, weakref.ref[Any]]" = weakref.WeakKeyDictionary()


def watch(model: Any, optimizer: Any) -> None:
    """Records a PyTorch model's topology, the step and the learning rate, for as long as the optimizer lives.

    At some steps it also records each layer's activations, gradients and weight change: as often as fits in 0.4 % of
    the program's time.
    """
    recorder = _recorder.current
    if recorder is None:
        with contextlib.suppress(TypeError):
            _waiting[optimizer] = weakref.ref(model)
        return
    try:
        from ._watcher import Watcher

        optimizer = getattr(optimizer, "optimizer", optimizer)  # Accelerate and Lightning wrap theirs
        if earlier := _watchers.pop(optimizer, None):
            earlier.stop()
        taken = {watcher.number for watcher in _watchers.values()}
        number = next(number for number in itertools.count(1) if number not in taken)
        _watchers[optimizer] = Watcher(recorder, _layers.unwrapped(model), optimizer, number)
    except Exception as error:
        recorder.notice(f"warpglass.watch needs a PyTorch model and its optimizer: {_recorder.first_line_of(error)}")


def watch_those_waiting() -> None:
    for optimizer, weak_model in list(_waiting.items()):
        if (model := weak_model()) is not None:
            watch(model, optimizer)
    _waiting.clear()
