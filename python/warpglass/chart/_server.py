"""The one server of a process, which starts when a chart's address is first asked for."""

import ctypes
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from .._library import Error, call, integer, text, text_from
from . import _native


@dataclass(frozen=True)
class _Settings:
    address: str = "127.0.0.1"
    port: int = 0
    allowed_hosts: tuple[str, ...] = ()
    public_url: str | None = None


class Server:
    def __init__(self, settings: _Settings) -> None:
        self._settings = settings
        self._handle = ctypes.c_void_p()
        hosts = [*settings.allowed_hosts, urlsplit(settings.public_url or "").netloc]
        options = _native.ServerOptions(
            ctypes.sizeof(_native.ServerOptions),
            text(settings.address),
            settings.port,
            text(",".join(hosts)),
        )
        call("chart_server_start", ctypes.byref(options), ctypes.byref(self._handle))
        self._address = urlsplit(text_from("chart_server_address", self._handle))

    def set(self, name: str, chart: ctypes.c_void_p | None) -> None:
        call("chart_server_set", self._handle, text(name), chart)

    def url(self, name: str, leaf: str, *, by_page_host: bool = False) -> str:
        """With `by_page_host`, a server on every address has "{host}" for the name that the browser knows it by."""
        is_everywhere = self._settings.address in ("0.0.0.0", "::")
        authority = f"{{host}}:{self._address.port}" if by_page_host and is_everywhere else self._address.netloc
        root = self._settings.public_url or f"http://{authority}"
        return f"{root.rstrip('/')}/{name}/{leaf}?{self._address.query}"


class _Process:
    settings = _Settings()
    server: Server | None = None
    lock = threading.Lock()

    @classmethod
    def forget_server(cls) -> None:
        """Its thread does not survive a fork."""
        cls.server, cls.lock = None, threading.Lock()


os.register_at_fork(after_in_child=_Process.forget_server)


def configure_server(
    address: str = "127.0.0.1", port: int = 0, *, allowed_hosts: Iterable[str] = (), public_url: str | None = None
) -> None:
    """Says where live charts are served. `public_url` is that place as browsers reach it through a proxy."""
    port = integer("the port", port, 0, 2**16 - 1)
    hosts = (allowed_hosts,) if isinstance(allowed_hosts, str) else tuple(allowed_hosts)
    settings = _Settings(address, port, hosts, public_url)
    with _Process.lock:
        if _Process.server and settings != _Process.settings:
            raise Error("the charts' server has started; configure it before any chart is shown")
        _Process.settings = settings


def running() -> Server | None:
    return _Process.server


def started() -> Server:
    with _Process.lock:
        if _Process.server is None:
            _Process.server = Server(_Process.settings)
        return _Process.server
