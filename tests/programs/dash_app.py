"""A Dash app of two pages and three live charts. It prints its address."""

import dash
import numpy as np
import pandas as pd
from dash import Input, Output, dcc, html
from warpglass.dash import LiveChart, update_chart_data, update_price
from werkzeug.serving import make_server

START = pd.Timestamp("2024-01-31 09:30")


def prices(count, seed):
    walk = 100 + np.random.default_rng(seed).normal(0, 0.3, count + 1).cumsum()
    start, end = walk[:-1], walk[1:]
    columns = {"open": start, "high": np.maximum(start, end) + 0.2, "low": np.minimum(start, end) - 0.2, "close": end}
    return pd.DataFrame({**columns, "volume": np.abs(end - start)}, pd.date_range(START, periods=count, freq="min"))


app = dash.Dash(__name__, use_pages=True, pages_folder="", suppress_callback_exceptions=True)
first = LiveChart("first", prices(100, 1), title="First", indicators=["sma:10"], style={"height": 330})
update_chart_data({"name": "second"}, prices(200, 2))


def home():
    return [
        first,
        LiveChart({"name": "second"}, title="<b>Second</b>", theme="light", className="second", style={"height": 330}),
    ]


dash.register_page("home", path="/", layout=home)
dash.register_page("other", path="/other", layout=LiveChart("third", title="Third"))
app.layout = html.Div(
    [
        dcc.Link("Home", href="/"),
        dcc.Link("Other", href="/other"),
        html.Button("Trade", id="trade"),
        html.Button("Average", id="average"),
        html.Span(id="trades"),
        dash.page_container,
    ]
)


@app.callback(Output("trades", "children"), Input("trade", "n_clicks"), prevent_initial_call=True)
def trade(clicks):
    first.update_price(95 + clicks, START + pd.Timedelta(minutes=99 + clicks), 1)
    update_price("third", 5 + clicks, START + pd.Timedelta(minutes=clicks))
    return clicks


@app.callback(Output("first", "indicators"), Input("average", "n_clicks"), prevent_initial_call=True)
def average(_):
    return ["bollinger"]


server = make_server("127.0.0.1", 0, app.server, threaded=True)
print(f"http://127.0.0.1:{server.port}/", flush=True)
server.serve_forever()
