"""A stand-in for both of Coinbase's feeds and REST services, on loopback, and candles calculated without warpglass."""

import contextlib
import http.server
import json
import queue
import ssl
from datetime import datetime, timezone
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

from sockets import accept_key, frame, read_message

DROP = "drop the connection"
GRANULARITIES = {"ONE_MINUTE": 60, "FIVE_MINUTE": 300}


def iso(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_of(text):
    return int(text) if text.isdigit() else int(datetime.fromisoformat(text[:19] + "+00:00").timestamp())


def candles_of(trades, interval):
    """As `chart --json` lists them. Decimal arithmetic makes the volumes exact."""
    groups = {}
    for _, trade in sorted({int(trade["trade_id"]): trade for trade in trades}.items()):
        groups.setdefault(seconds_of(trade["time"]) // interval * interval, []).append(trade)
    candles = []
    for start, group in sorted(groups.items()):
        prices = [float(trade["price"]) for trade in group]
        volume = float(sum(Decimal(trade["size"]) for trade in group))
        values = {"open": prices[0], "high": max(prices), "low": min(prices), "close": prices[-1], "volume": volume}
        candles.append({"time": iso(start), **values})
    return candles


class Exchange(http.server.ThreadingHTTPServer):
    """Sends what is put in `messages` to whoever is subscribed, and answers REST from `trades`."""

    def __init__(self, certificate, key, trades):
        super().__init__(("127.0.0.1", 0), Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.trades = sorted(trades, key=lambda trade: -int(trade["trade_id"]))
        self.messages = queue.Queue()
        self.subscriptions = []
        self.requests = []
        self.is_quiet = False  # else it says something now and then, so that it is not taken for dead
        self.refusals = 0  # so many requests are told to slow down

    def send(self, *messages):
        for message in messages:
            self.messages.put(message)

    def next_message(self):
        while True:
            try:
                return self.messages.get(timeout=0.3)
            except queue.Empty:
                if not self.is_quiet:
                    return {"type": "status"}

    def trades_page(self, query):
        trades = self.trades
        if "after" in query:
            trades = [trade for trade in trades if int(trade["trade_id"]) < int(query["after"])]
        if "start" in query:
            trades = [trade for trade in trades if int(query["start"]) <= seconds_of(trade["time"]) < int(query["end"])]
        return trades[: int(query["limit"])]

    def candles_page(self, query):
        """Newest first, and starting a little early, as the real ones may."""
        step = GRANULARITIES.get(query["granularity"]) or int(query["granularity"])
        start, end = seconds_of(query["start"]), seconds_of(query["end"])
        if (end - start) / step > 300:
            return None
        rows = [{**row, "start": seconds_of(row["time"])} for row in reversed(candles_of(self.trades, step))]
        keys = ("start", "low", "high", "open", "close", "volume")
        return [{key: row[key] for key in keys} for row in rows if start - step <= row["start"] <= end]

    def answer(self, target):
        self.requests.append(target)
        if self.refusals > 0:
            self.refusals -= 1
            return 429, {"message": "Public rate limit exceeded"}
        url = urlsplit(target)
        query, is_advanced = dict(parse_qsl(url.query)), url.path.startswith("/api/v3/brokerage/market/products/")
        if url.path.endswith("/ticker" if is_advanced else "/trades"):
            return 200, {"trades": self.trades_page(query)} if is_advanced else self.trades_page(query)
        rows = self.candles_page(query)
        if rows is None:
            return 400, {"message": "granularity too small for the requested time range"}
        if is_advanced:
            return 200, {"candles": [{key: str(value) for key, value in row.items()} for row in rows]}
        return 200, [list(row.values()) for row in rows]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.close_connection = True
        with contextlib.suppress(OSError):
            self.feed() if "Sec-WebSocket-Key" in self.headers else self.rest()

    def rest(self):
        status, answer = self.server.answer(self.path)
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def feed(self):
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", accept_key(self.headers["Sec-WebSocket-Key"]))
        self.end_headers()
        asked = [json.loads(read_message(self.rfile)[1])]
        if "channel" in asked[0]:
            asked.append(json.loads(read_message(self.rfile)[1]))
        self.server.subscriptions.append(asked)
        while (message := self.server.next_message()) is not DROP:
            self.wfile.write(frame(message if isinstance(message, str) else json.dumps(message)))

    def log_message(self, *_):
        pass
