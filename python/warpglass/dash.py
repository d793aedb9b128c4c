"""A Dash component that shows a live chart of candles.

Frames reach the browser by a WebSocket of the component's own, and not through callbacks, which stall when they are
slower than their interval. A chart's candles belong to its id, so they outlast the page and the component object.
"""

import datetime
import json
import sys
import threading
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from dash.development.base_component import Component

from .chart import LiveCandles, configure_server
from .chart._native import indicator_names

__all__ = ["LiveChart", "configure_server", "update_chart_data", "update_price"]

ChartId = str | Mapping[str, Any]

_charts: dict[str, LiveCandles] = {}
_charts_lock = threading.Lock()


def _describe_package() -> None:
    """Dash looks for a component's script in the top package."""
    vars(sys.modules["warpglass"])["_js_dist"] = [{"relative_package_path": "dash.js", "namespace": "warpglass"}]


_describe_package()


def _chart_of(id: ChartId, **options: Any) -> LiveCandles:
    key = json.dumps(id, sort_keys=True)
    with _charts_lock:
        if key not in _charts:
            _charts[key] = LiveCandles(**options)
        return _charts[key]


def update_chart_data(id: ChartId, data: Any = None, **columns: Any) -> None:
    """Replaces the candles of the chart with this id, whether or not a page shows it yet."""
    _chart_of(id).update_chart_data(data, **columns)


def update_price(id: ChartId, price: float, time: Any = None, volume: float | None = None) -> None:
    """Adds a trade to the candle that holds its time, or starts a candle. Without a time, adds it to the last."""
    _chart_of(id).update_price(price, time, volume)


class LiveChart(Component):  # type: ignore[misc]
    """It fills the width of its parent, and is 450 pixels high unless `style` says otherwise.

    Callbacks may set `theme`, `indicators`, `last`, `style` and `className`. `interval` and `show_volume` count only
    where the id is first used.
    """

    _namespace = "warpglass"
    _type = "LiveChart"
    _children_props: ClassVar[list[str]] = []
    _valid_wildcard_attributes: ClassVar[list[str]] = []
    _prop_names: ClassVar[list[str]] = ["id", "className", "style", "theme", "indicators", "last"]
    available_properties = _prop_names
    available_wildcard_properties = _valid_wildcard_attributes

    def __init__(
        self,
        id: ChartId,
        data: Any = None,
        *,
        title: str | None = None,
        subtitle: str | None = None,
        theme: str = "dark",
        indicators: str | Iterable[str] = (),
        last: int = 150,
        interval: float | datetime.timedelta = 0,
        show_volume: bool = True,
        style: Mapping[str, Any] | None = None,
        className: str | None = None,  # noqa: N803
    ) -> None:
        names = indicator_names(indicators)
        # Bad options should fail here, and not in the browser.
        LiveCandles(theme=theme, indicators=names, last=last)
        given = {"id": id, "style": style, "className": className}
        super().__init__(theme=theme, indicators=names, last=last, **{k: v for k, v in given.items() if v is not None})
        chart = _chart_of(self.id, interval=interval, show_volume=show_volume)
        if title is not None or subtitle is not None:
            chart.set_title(title, subtitle)
        if data is not None:
            chart.update_chart_data(data)

    @property
    def candles(self) -> LiveCandles:
        return _chart_of(self.id)

    def update_chart_data(self, data: Any = None, **columns: Any) -> None:
        self.candles.update_chart_data(data, **columns)

    def update_price(self, price: float, time: Any = None, volume: float | None = None) -> None:
        self.candles.update_price(price, time, volume)

    def to_plotly_json(self) -> dict[str, Any]:
        # Only the process that answers the browser gets here, and so starts a server: not a reloader's, or a master.
        described: dict[str, Any] = super().to_plotly_json()
        described["props"]["socket"] = self.candles.url("socket", by_page_host=True)
        return described
