"""Listens on loopback. Nothing heavy is imported here, so that the address shows at once."""

import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import TYPE_CHECKING

import uvicorn

from retint.errors import UsageError

if TYPE_CHECKING:
    from fastapi import FastAPI

LOOPBACK = "127.0.0.1"
# Always the same if it is free, so that an open page finds the server again after a restart.
USUAL_PORT = 7384


def listen(port: int | None) -> socket.socket:
    """A browser that connects before the server is ready waits in the socket's queue."""
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise UsageError(f"port {port} is taken or not allowed; choose another") from error
    # asyncio skips this for a socket that it is handed, which would delay answers by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/"


def open_page(url: str) -> None:
    # With no desktop, Python would start a text browser in the terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Return after Ctrl+C."""
    config = uvicorn.Config(
        app, log_level="error", proxy_headers=False, ws="none", timeout_graceful_shutdown=1
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
