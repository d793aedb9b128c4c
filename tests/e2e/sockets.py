"""As much of WebSocket as the tests and benchmarks need, for both ends."""

import base64
import hashlib
import json
import socket
import struct
from typing import Any, BinaryIO
from urllib.parse import urlsplit

TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
PATIENCE = 120


def accept_key(key: str) -> str:
    return base64.b64encode(hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()).decode()


def frame(message: str | bytes, *, kind: int = TEXT, from_client: bool = False) -> bytes:
    """A client's frame has a mask, and zeros will do."""
    payload, masked = message.encode() if isinstance(message, str) else message, 128 * from_client
    if len(payload) < 126:
        head = struct.pack("!BB", 128 | kind, masked | len(payload))
    elif len(payload) < 65536:
        head = struct.pack("!BBH", 128 | kind, masked | 126, len(payload))
    else:
        head = struct.pack("!BBQ", 128 | kind, masked | 127, len(payload))
    return head + bytes(4 * from_client) + payload


def read_message(stream: BinaryIO) -> tuple[int, bytes]:
    """Gives its kind and its bytes."""
    kind, message = 0, b""
    while len(head := stream.read(2)) == 2:
        size = head[1] & 127
        if size >= 126:
            size = int.from_bytes(stream.read(2 if size == 126 else 8), "big")
        mask = stream.read(4) if head[1] & 128 else None
        payload = stream.read(size)
        message += bytes(byte ^ mask[at % 4] for at, byte in enumerate(payload)) if mask else payload
        kind = kind or head[0] & 15
        if head[0] & 128:
            return kind, message
    return CLOSE, b""


class WebSocket:
    """A client. `status` is that of the answer to its request."""

    def __init__(self, url: str, **headers: str) -> None:
        parts = urlsplit(url)
        self.socket = socket.create_connection((parts.hostname, parts.port or 80), PATIENCE)
        self.stream = self.socket.makefile("rb")
        headers = {
            "Host": parts.netloc,
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Key": base64.b64encode(bytes(16)).decode(),
            "Sec-WebSocket-Version": "13",
        } | headers
        lines = [f"GET {parts.path}?{parts.query} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())
        self.status = int(self.stream.readline().split()[1])
        while self.stream.readline().strip():
            pass

    def send(self, text: str) -> None:
        self.socket.sendall(frame(text, from_client=True))

    def read(self) -> tuple[int, bytes]:
        """Answers pings, and gives the next message that is not one."""
        while (message := read_message(self.stream))[0] == PING:
            self.socket.sendall(frame(message[1], kind=PONG, from_client=True))
        return message

    def close(self) -> None:
        self.stream.close()
        self.socket.close()


class ChartViewer(WebSocket):
    """`notes` holds the latest text message of each type."""

    def __init__(self, url: str, **headers: str) -> None:
        super().__init__(url, **headers)
        self.notes: dict[str, Any] = {}

    def receive(self) -> bytes | str:
        """A frame's bytes, or the type of a text message."""
        kind, message = self.read()
        if kind == BINARY:
            return message
        assert kind == TEXT, message
        note = json.loads(message)
        self.notes[note["type"]] = note
        return str(note["type"])

    def picture(self) -> bytes:
        while isinstance(message := self.receive(), str):
            pass
        return message
