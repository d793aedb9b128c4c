"""A small client of the dashboard's protocol, for its JSON messages. Binary frames are passed over."""

import json
import time

from harness import PATIENCE
from sockets import CLOSE, TEXT, WebSocket


def feed_url(address):
    return address.replace("/?", "/ws?")


class Viewer:
    def __init__(self, case, address):
        self.link = WebSocket(feed_url(address))
        case.addCleanup(self.link.close)
        case.assertEqual(self.link.status, 101)
        self.unread = []
        self.last_id = 0
        self.hello = self.next("hello")

    def send(self, **message):
        self.link.send(json.dumps(message))

    def next(self, kind):
        return self._first(lambda message: message["type"] == kind)

    def ask(self, kind, **keys):
        self.last_id += 1
        self.send(type=kind, id=self.last_id, **keys)
        return self._first(lambda message: message.get("id") == self.last_id)

    def _first(self, is_wanted):
        deadline = time.monotonic() + PATIENCE
        while not (found := [message for message in self.unread if is_wanted(message)]):
            assert time.monotonic() < deadline, "waited in vain"
            kind, payload = self.link.read()
            assert kind != CLOSE, "the server closed the connection"
            if kind == TEXT:
                self.unread.append(json.loads(payload))
        self.unread.remove(found[0])
        return found[0]
