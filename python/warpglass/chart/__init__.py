"""Charts of NumPy arrays and DataFrames, as WebP or PNG. Drawing releases the interpreter's lock.

`warpglass.chart(table)` is short for `warpglass.chart.candles(table)`.
"""

import sys
import types
from typing import Any

from ._image import Image
from ._live import LiveCandles
from ._pictures import batch, candles, heat_map, lines, scatter
from ._server import configure_server

__all__ = ["Image", "LiveCandles", "batch", "candles", "configure_server", "heat_map", "lines", "scatter"]


class _CallableModule(types.ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> Image:
        return candles(*arguments, **options)


sys.modules[__name__].__class__ = _CallableModule
