"""A small client of the dashboard's protocol, for its JSON messages. Binary frames are passed over."""

import json
import socket
import struct
import time
from urllib.parse import urlsplit

from harness import PATIENCE


class Viewer:
    def __init__(self, case, address):
        url = urlsplit(address)
        self.socket = socket.create_connection((url.hostname, url.port), PATIENCE)
        case.addCleanup(self.socket.close)
        self.stream = self.socket.makefile("rb")
        case.addCleanup(self.stream.close)
        self.unread = []
        self.last_id = 0
        self.socket.sendall(
            f"GET /ws?{url.query} HTTP/1.1\r\nHost: {url.netloc}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        case.assertIn(b" 101 ", self.stream.readline())
        while self.stream.readline().strip():
            pass
        self.hello = self.next("hello")

    def send(self, **message):
        self._send_frame(1, json.dumps(message).encode())

    def next(self, kind):
        return self._first(lambda message: message["type"] == kind)

    def ask(self, kind, **keys):
        self.last_id += 1
        self.send(type=kind, id=self.last_id, **keys)
        return self._first(lambda message: message.get("id") == self.last_id)

    def _send_frame(self, opcode, payload):
        size = bytes([0x80 | len(payload)]) if len(payload) < 126 else struct.pack("!BH", 0xFE, len(payload))
        self.socket.sendall(bytes([0x80 | opcode]) + size + bytes(4) + payload)

    def _first(self, is_wanted):
        deadline = time.monotonic() + PATIENCE
        while not (found := [message for message in self.unread if is_wanted(message)]):
            assert time.monotonic() < deadline, "waited in vain"
            opcode, payload = self._read_message()
            if opcode == 1:
                self.unread.append(json.loads(payload))
            elif opcode == 9:
                self._send_frame(10, payload)
        self.unread.remove(found[0])
        return found[0]

    def _read_message(self):
        first, size = self.stream.read(2)
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
        payload = self.stream.read(size)
        return first & 15, payload if first & 0x80 else payload + self._read_message()[1]
