"""Candles that trades keep up to date, for browsers to watch."""

import ctypes
import datetime
import itertools
import math
import weakref
from typing import Any

from .._library import Buffer, InputError, call, load, text
from . import _native, _server
from ._image import Image
from ._tables import table_of
from ._times import times_of

_numbers = itertools.count(1)


def _free(name: str, handle: ctypes.c_void_p) -> None:
    if server := _server.running():
        server.set(name, None)
    load().warpglass_live_chart_free(handle)


class LiveCandles:
    """Any thread may update it, and none waits for a frame. It takes the options of `candles`.

    `interval` is a candle's length, in seconds or as a timedelta. By default it is the data's.
    """

    def __init__(self, data: Any = None, *, interval: float | datetime.timedelta = 0, **options: Any) -> None:
        seconds = interval.total_seconds() if isinstance(interval, datetime.timedelta) else float(interval)
        if not 0 <= seconds < 1e9:
            raise InputError(f"{interval} is not the length of a candle")
        self._options = _native.options_of(**options)
        self._handle = ctypes.c_void_p()
        self._name = str(next(_numbers))
        self._offset_ns = 0
        length = ctypes.c_int64(round(seconds * 1e9))
        call("live_chart_create", ctypes.byref(self._options), length, ctypes.byref(self._handle))
        # A shallow copy shares the handle. At exit, other threads may still be updating it.
        weakref.finalize(self._handle, _free, self._name, ctypes.c_void_p(self._handle.value)).atexit = False
        if data is not None:
            self.update_chart_data(data)

    def update_chart_data(self, data: Any = None, **columns: Any) -> None:
        """Replaces all the candles."""
        table = table_of(data, **columns)
        rows = table.candles
        if table.is_numbered and len(rows) > 0:
            raise InputError("the candles of a live chart need times")
        call("live_chart_set_candles", self._handle, ctypes.c_void_p(rows.ctypes.data), ctypes.c_size_t(len(rows)))
        self._offset_ns = table.offset_ns

    def update_price(self, price: float, time: Any = None, volume: float | None = None) -> None:
        """Adds a trade to the candle that holds its time, or starts a candle. Without a time, adds it to the last."""
        when = None
        if time is not None:
            when = ctypes.byref(ctypes.c_int64(int(times_of([time]).utc[0]) + self._offset_ns))
        size = ctypes.c_double(math.nan if volume is None else float(volume))
        call("live_chart_update_price", self._handle, ctypes.c_double(float(price)), when, size)

    def set_title(self, title: str | None, subtitle: str | None = None) -> None:
        call("live_chart_set_title", self._handle, text(title), text(subtitle))

    def set_stale(self, why: str | None) -> None:
        """Puts a warning on the chart, such as "Disconnected". None takes it off."""
        call("live_chart_set_stale", self._handle, text(why))

    def picture(self) -> Image:
        buffer = Buffer()
        call("live_chart_picture", self._handle, ctypes.byref(buffer))
        return _native.image_of(buffer, self._options)

    def url(self, leaf: str = "", *, by_page_host: bool = False) -> str:
        """The address of its page, or of its "chart.webp", "chart.png" or "socket". It holds the token."""
        server = _server.started()
        server.set(self._name, self._handle)
        return server.url(self._name, leaf, by_page_host=by_page_host)

    def _repr_html_(self) -> str:
        return self.picture()._repr_html_()
