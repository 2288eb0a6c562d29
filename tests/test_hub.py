from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from huggingface_hub import constants

from retint.hub import hub_client


class OneFile(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for header in (("ETag", '"abc"'), ("X-Repo-Commit", "0" * 40), ("Content-Length", "2")):
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


def test_a_timeout_of_decades_still_downloads(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with HTTPServer(("127.0.0.1", 0), OneFile) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        path = hub_client("words").hf_hub_download(
            "a/b", "config.json", endpoint=address, cache_dir=tmp_path, token=False
        )
        server.shutdown()
    with open(path) as file:
        assert file.read() == "{}"
