"""Downloads, from a server of the test's own."""

import hashlib
import socket
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pictures
import pytest

import retint
from retint.methods.published.catalog import ZHANG2016
from retint.methods.published.download import Source, download

BODY = bytes(range(256)) * 10_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.body
        self.server.requests += 1
        self.send_response({"/gone": 404, "/moved": 302}.get(self.path, 200))
        self.send_header("Location", "/good")
        if self.path not in ("/unannounced", "/long"):
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        sent = {"/cut": body[:1_500_000], "/unannounced": body[:99], "/wrong": body[::-1]}
        self.wfile.write(body + b"more" if self.path == "/long" else sent.get(self.path, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.requests = BODY, 0
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def source(server, path):
    url = f"http://127.0.0.1:{server.server_port}{path}"
    return Source(url, hashlib.sha256(server.body).hexdigest(), len(server.body), "MIT")


def test_downloads_once_and_says_so(server, empty_cache, capsys):
    assert download("model", source(server, "/good")).read_bytes() == BODY
    assert download("model", source(server, "/good")).parent == empty_cache
    assert server.requests == 1
    lines = capsys.readouterr().err.splitlines()
    assert lines == ["Downloading model (3 MB, MIT) from 127.0.0.1", "  40%", "  80%", "  100%"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/cut", "cut off"),
        ("/unannounced", "cut off.* 99 of 2,560,000 bytes"),
        ("/wrong", "checksum"),
        ("/long", "checksum"),
        ("/gone", "404"),
    ],
)
def test_a_bad_download_leaves_nothing_and_can_be_retried(path, cause, server, empty_cache):
    with pytest.raises(retint.RetintError, match=f"{cause}.*--weights"):
        download("model", source(server, path))
    assert not list(empty_cache.iterdir())
    assert download("model", source(server, "/moved")).read_bytes() == BODY


@pytest.mark.usefixtures("server", "empty_cache")
def test_unreachable():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        with pytest.raises(retint.RetintError, match="cannot be reached"):
            download("model", Source(url, "0" * 64, 1, "MIT"))


def test_a_cache_that_cannot_be_written(server, empty_cache):
    empty_cache.write_text("a file, not a folder")
    with pytest.raises(retint.RetintError, match="RETINT_CACHE"):
        download("model", source(server, "/good"))


@pytest.mark.usefixtures("empty_cache")
def test_first_use_downloads_and_later_ones_do_not(server, untrained):
    server.body = untrained.read_bytes()
    model = replace(ZHANG2016, source=source(server, "/good"))
    assert model.fingerprint()
    assert server.requests == 0
    first, later = (retint.colorize(pictures.gray(), method=replace(model)) for _ in range(2))
    assert server.requests == 1
    assert np.ptp(first.astype(int), axis=2).max() > 20
    np.testing.assert_array_equal(first, later)
