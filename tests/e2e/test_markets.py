"""`chart --coinbase`, `--replay` and `--serve`. Every address here is on loopback."""

import ctypes
import gzip
import json
import random
import signal
import struct
import threading
import urllib.request

from exchange import DROP, Exchange, candles_of, iso, seconds_of
from harness import DATA, PATIENCE, WARPGLASS, Case, needs_data
from serving import DIRECT, get
from sockets import ChartViewer

START = 1_700_006_400
RECORDED = DATA / "public/prices/coinbase"


def made_trades(count, step=1):
    chance = random.Random(1)
    return [
        {
            "product_id": "AAA-USD",
            "trade_id": 1000 + index,
            "time": iso(START + index * step),
            "price": f"{100 + chance.randrange(500) / 100}",
            "size": f"{chance.randrange(1, 10**6) / 10**4}",
        }
        for index in range(count)
    ]


def match(trade, kind="match"):
    return {**trade, "type": kind}


def heartbeat(trade, later=0):
    time = iso(seconds_of(trade["time"]) + later)
    return {"type": "heartbeat", "product_id": trade["product_id"], "last_trade_id": trade["trade_id"], "time": time}


def batch(sequence, trades):
    newest_first = [{**trade, "trade_id": str(trade["trade_id"])} for trade in reversed(trades)]
    return {"channel": "market_trades", "sequence_num": sequence, "events": [{"trades": newest_first}]}


def spoiled(messages):
    """Loses every seventh, repeats every fifth, and swaps some neighbours."""
    kept = [each for at, each in enumerate(messages) for _ in range((at % 7 != 3) + (at % 5 == 1 and at % 7 != 3))]
    for at in range(2, len(kept) - 1, 6):
        kept[at], kept[at + 1] = kept[at + 1], kept[at]
    return kept


def exchange_recording():
    lines = (RECORDED / "COINBASE.ws.28.0").read_text().splitlines()
    return [json.loads(line.split(": ", 1)[1]) for line in lines if line[:1].isdigit()]


def advanced_recording():
    packed, text = (RECORDED / "COINBASE.jsonl.zst").read_bytes(), ctypes.create_string_buffer(32 << 20)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(
        text, ctypes.c_size_t(len(text)), packed, ctypes.c_size_t(len(packed))
    )
    return [json.loads(record["data"]) for record in map(json.loads, text[:size].splitlines()) if record["t"] == "recv"]


def trades_in(messages, product):
    trades = [message for message in messages if message.get("type") == "match"]
    for message in messages:
        trades += [trade for event in message.get("events", []) for trade in event.get("trades", [])]
    return [trade for trade in trades if trade["product_id"] == product]


def open_exchange(case, trades, names="IP:127.0.0.1"):
    make = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName={names}"
    case.finish(case.start(*make.split(), "-keyout", "key", "-out", "certificate"))
    case.environment["SSL_CERT_FILE"] = "certificate"
    exchange = Exchange(case.folder / "certificate", case.folder / "key", trades)
    threading.Thread(target=exchange.serve_forever, args=(0.05,), daemon=True).start()
    case.addCleanup(exchange.server_close)
    case.addCleanup(exchange.shutdown)
    case.addCleanup(exchange.send, DROP, DROP, DROP)
    place = f"127.0.0.1:{exchange.server_port}"
    exchange.flags = ["--feed-url", f"wss://{place}", "--rest-url", f"https://{place}"]
    return exchange


def serve(case, *words):
    """Gives the process, with a function `at` for the addresses of its server."""
    process = case.start(WARPGLASS, "chart", "--serve", *words)
    address = process.stdout.readline().strip()
    case.assertRegex(address, r"^http://127\.0\.0\.1:\d+/\?token=\w+$", address or process.stderr.read())
    process.at = lambda leaf, query="": address.replace("/?", f"/{leaf}?") + query
    process.state = lambda: json.loads(get(process.at("candles.json"))[1])
    return process


def watch(case, url, **headers):
    viewer = ChartViewer(url, **headers)
    case.addCleanup(viewer.close)
    return viewer


def fetch(url):
    with DIRECT.open(urllib.request.Request(url), timeout=PATIENCE) as response:
        return response.read()


def expect_candles(case, served, trades, interval=1):
    """Waits for them, and gives the counts."""
    expected = candles_of(trades, interval)
    case.wait_until(lambda: served.state()["candles"] == expected)
    counts = served.state()["trades"]
    case.assertEqual((counts["counted"], counts["missing"]), (len({trade["trade_id"] for trade in trades}), 0))
    return counts


class Feeds(Case):
    def test_the_exchange_feed_is_mended_after_losses_repeats_and_a_drop(self):
        trades = made_trades(120)
        exchange = open_exchange(self, trades)
        exchange.refusals = 1
        exchange.send(
            match(trades[0], "last_match"), "not JSON", {"type": "unknown"}, *spoiled([*map(match, trades[1:60])])
        )
        exchange.send(
            DROP, match(trades[80], "last_match"), *spoiled([*map(match, trades[81:115])]), heartbeat(trades[-1])
        )
        served = serve(self, "--coinbase", "aaa-usd", *exchange.flags, "--interval", "10s", "--history", 0)
        counts = expect_candles(self, served, trades[1:], 10)
        self.assertTrue(counts["recovered"] > 20 and counts["repeated"] > 10, counts)
        asked = [{"type": "subscribe", "product_ids": ["AAA-USD"], "channels": ["matches", "heartbeat"]}]
        self.assertEqual(exchange.subscriptions, [asked, asked])
        served.send_signal(signal.SIGTERM)
        self.assertIn("trying again", self.finish(served).stderr)

    def test_the_advanced_feed_is_mended_too(self):
        trades = made_trades(120)
        exchange = open_exchange(self, trades)
        updates = [batch(1 + at, trades[20 + 3 * at : 23 + 3 * at]) for at in range(15)]
        exchange.send(batch(0, trades[:20]), *spoiled(updates), DROP, batch(0, trades[90:110]))
        # The message that held the last trades is lost.
        exchange.send({"channel": "heartbeats", "sequence_num": 2, "events": [{"heartbeat_counter": "7"}]})
        served = serve(
            self, "--coinbase", "AAA-USD", "--feed", "advanced", *exchange.flags, "--interval", "10s", "--history", 0
        )
        expect_candles(self, served, trades, 10)
        self.wait_until(lambda: len(exchange.subscriptions) == 2)
        self.assertEqual([asked["channel"] for asked in exchange.subscriptions[1]], ["market_trades", "heartbeats"])

    def test_history_comes_in_pages_and_joins_the_trades(self):
        trades = made_trades(2000, step=25)
        for feed, first in (("exchange", match(trades[-2], "last_match")), ("advanced", batch(0, trades[-50:-1]))):
            exchange = open_exchange(self, trades[:-1])
            exchange.send(first)
            words = [
                "--coinbase",
                "AAA-USD",
                "--feed",
                feed,
                *exchange.flags,
                "--history",
                700,
                "--json",
                "-o",
                "a.png",
            ]
            candles = json.loads(self.warpglass("chart", *words).stdout)["candles"]
            self.assertGreater(len(candles), 700)
            self.assertEqual(candles, candles_of(trades[:-1], 60)[-len(candles) :])
            self.assertEqual(len(exchange.requests), 3)
            self.assertTrue((self.folder / "a.png").read_bytes().startswith(b"\x89PNG"))

    def test_the_chart_is_marked_stale_until_the_feed_is_back(self):
        trades = made_trades(3)
        exchange = open_exchange(self, trades)
        exchange.is_quiet = True
        served = serve(self, "--coinbase", "AAA-USD", *exchange.flags, "--history", 0)
        self.assertIn(served.state()["stale"], ("Connecting", "No data"))
        exchange.is_quiet = False
        exchange.send(*map(match, trades))
        expect_candles(self, served, trades, 60)
        viewer = watch(self, served.at("socket"))
        current = viewer.picture()
        exchange.is_quiet = True
        exchange.send(DROP)
        self.wait_until(lambda: served.state()["stale"] in ("Disconnected", "No data"))
        self.assertNotEqual(viewer.picture(), current)
        exchange.is_quiet = False
        self.wait_until(lambda: viewer.picture() == fetch(served.at("chart.webp")) and not served.state()["stale"])

    def test_a_certificate_must_be_trusted_and_for_the_host(self):
        exchange = open_exchange(self, [], "DNS:other.test")
        self.assertIn("mismatch", self.warpglass("chart", "--coinbase", "A-B", *exchange.flags, status=2).stderr)
        exchange = open_exchange(self, [])
        del self.environment["SSL_CERT_FILE"]
        self.assertIn("self-signed", self.warpglass("chart", "--coinbase", "A-B", *exchange.flags, status=2).stderr)
        self.assertEqual(exchange.subscriptions, [])

    def test_a_refused_subscription_ends_it(self):
        exchange = open_exchange(self, [])
        exchange.send({"type": "error", "message": "Failed to subscribe", "reason": "A-B is not a valid product"})
        output = self.warpglass("chart", "--coinbase", "A-B", *exchange.flags, "--serve", status=2)
        self.assertIn("A-B is not a valid product", output.stderr)


@needs_data
class RecordedFeeds(Case):
    def play(self, messages, product, feed, resume, last):
        """The connection drops at a third, and what happened until halfway is missed."""
        trades = trades_in(messages, product)
        exchange = open_exchange(self, trades)
        places = [at for at, message in enumerate(messages) if trades_in([message], product)]
        drop, back = places[len(places) // 3], places[len(places) // 2]
        exchange.send(*messages[: places[0] + 1], *spoiled(messages[places[0] + 1 : drop]), DROP)
        exchange.send(resume(trades_in(messages[:back], product)), *spoiled(messages[back:]), last(trades))
        served = serve(self, "--coinbase", product, "--feed", feed, *exchange.flags, "--interval", "1s", "--history", 0)
        # REST may complete the candles before the feed has been played out.
        self.wait_until(lambda: exchange.messages.empty() and served.state()["trades"]["repeated"] > 0)
        self.assertGreater(expect_candles(self, served, trades)["recovered"], 0)

    def test_the_exchange_feed_of_2021(self):
        messages = exchange_recording()
        self.assertEqual(len(trades_in(messages, "SKL-USD")), 52)
        self.play(
            messages,
            "SKL-USD",
            "exchange",
            lambda seen: match(seen[-1], "last_match"),
            lambda every: heartbeat(every[-1]),
        )

    def test_the_advanced_feed_of_2026(self):
        def snapshot(seen):
            return batch(0, sorted(seen, key=lambda trade: int(trade["trade_id"]))[-100:])

        self.play(advanced_recording(), "BTC-USD", "advanced", snapshot, lambda _: {"sequence_num": 9999})

    def test_both_replay(self):
        for name, product, messages in (
            ("COINBASE.ws.28.0", "SKL-USD", exchange_recording()),
            ("COINBASE.jsonl.zst", "BTC-USD", advanced_recording()),
        ):
            output = self.warpglass("chart", "--replay", RECORDED / name, "--symbol", product, "--json")
            self.assertEqual(json.loads(output.stdout)["candles"], candles_of(trades_in(messages, product), 1))
            self.assertEqual(output.stderr, "")


class Replay(Case):
    def test_it_takes_the_busiest_product_and_tells_what_is_wrong(self):
        trades = made_trades(30)
        del trades[10]
        lines = [json.dumps(match(trade)) for trade in (*trades, trades[3], {**trades[0], "product_id": "BBB-USD"})]
        (self.folder / "feed.gz").write_bytes(gzip.compress("\r\n".join([*lines, '{"type":"ma']).encode()))
        output = self.warpglass("chart", "--replay", "feed.gz", "--interval", "5s", "--json")
        self.assertEqual(json.loads(output.stdout)["candles"], candles_of(trades, 5))
        self.assertRegex(output.stderr, r"(?s)line 32.*1 trade is missing")
        self.assertIn("AAA-USD", self.warpglass("chart", "--replay", "feed.gz", "--symbol", "AAB-USD", status=2).stderr)
        self.assertIn("--replay feed.gz", self.warpglass("chart", "feed.gz", status=2).stderr)


class Viewers(Case):
    def setUp(self):
        super().setUp()
        self.trades = made_trades(400)
        self.exchange = open_exchange(self, self.trades)
        self.exchange.send(*map(match, self.trades[:300]))
        self.served = serve(self, "--coinbase", "AAA-USD", *self.exchange.flags, "--interval", "1s", "--history", 0)
        expect_candles(self, self.served, self.trades[:300])

    def test_each_has_its_own_view_and_gets_only_frames_that_changed(self):
        near, far = (watch(self, self.served.at("socket", f"&last={count}")) for count in (20, 200))
        self.assertNotEqual(near.picture(), far.picture())
        self.assertEqual(near.notes["layout"]["candles"], 300)
        near.send("range=10,50&size=300x200@2")
        self.wait_until(lambda: near.picture() == fetch(self.served.at("chart.webp", "&range=10,50&size=300x200@2")))
        self.assertEqual([near.notes["layout"][edge] for edge in ("from", "to")], [10, 50])
        # Neither of these changes anything, so the next message is the answer to the mistake.
        far.send("last=200")
        self.exchange.send(match(self.trades[299]))
        self.wait_until(lambda: self.served.state()["trades"]["repeated"] == 1)
        far.send("size=99999x5")
        self.assertEqual(far.receive(), "error")

    def test_a_slow_one_skips_to_the_newest_frame(self):
        slow = watch(self, self.served.at("socket", "&window=1"))
        quick = watch(self, self.served.at("socket"))
        slow.picture()
        for count in (301, 302, 303):
            self.exchange.send(match(self.trades[count - 1]))
            self.wait_until(lambda count=count: quick.picture() and quick.notes["layout"]["candles"] == count)
        slow.send("theme=none")
        self.assertEqual(slow.receive(), "error")

        def is_newest():
            slow.send("ack")
            return slow.picture() and slow.notes["layout"]["candles"] == 303

        self.wait_until(is_newest)

    def test_the_plain_image_takes_a_size_and_refuses_an_absurd_one(self):
        picture = fetch(self.served.at("chart.png", "&size=320x200@2&theme=light&indicators=sma:5,vwap"))
        self.assertEqual(struct.unpack("!II", picture[16:24]), (640, 400))
        for query in ("size=100000x100000", "last=-1", "range=5,5", "indicators=rsi"):
            status, text = get(self.served.at("chart.png", f"&{query}"))
            self.assertEqual((status, text.split(":")[0]), (400, query.split("=")[0]), text)

    def test_it_needs_the_token_its_own_name_and_its_own_page(self):
        for leaf in ("", "chart.webp", "candles.json", "page.js", "socket"):
            self.assertEqual(get(self.served.at(leaf).split("?")[0])[0], 401)
        self.assertEqual(get(self.served.at(""), Host="other.test")[0], 403)
        self.assertEqual(watch(self, self.served.at("socket"), Origin="http://other.test").status, 403)
        self.assertEqual(get(self.served.at("other"))[0], 404)
