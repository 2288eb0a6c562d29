import io
import shutil
import threading

import av
import numpy as np
import pytest
import uvicorn
from fastapi.testclient import TestClient
from pictures import gray, photo, save
from PIL import Image, ImageDraw

from retint.studio.app import studio_app
from retint.studio.launch import address, listen


class Studio(TestClient):
    """The server, asked as its page asks it."""

    def add(self, path, **fields):
        answer = self.post("/api/items", params={"name": path.name}, content=path.read_bytes())
        assert answer.status_code == 200, answer.text
        return {**answer.json()[0], **fields}

    def view(self, item, **more):
        answer = self.post("/api/view", json={"item": item, **more})
        assert answer.status_code == 200, answer.text
        return np.asarray(Image.open(io.BytesIO(answer.content)).convert("RGB"))

    def ended(self, export):
        while (status := self.get(f"/api/exports/{export}").json())["state"] == "running":
            pass
        return status

    def export(self, items, folder, **order):
        export = self.post("/api/exports", json={"items": items, **order}).json()["id"]
        status = self.ended(export)
        assert status["state"] == "done", status
        folder.mkdir(exist_ok=True)
        (folder / status["name"]).write_bytes(self.get(f"/api/exports/{export}/file").content)
        return folder / status["name"]


@pytest.fixture
def studio(tmp_path):
    with Studio(studio_app(tmp_path / "home"), base_url="http://127.0.0.1:7384") as client:
        yield client


@pytest.fixture
def portrait(tmp_path):
    return save(tmp_path / "portrait.png", gray())


@pytest.fixture
def reference(tmp_path):
    return save(tmp_path / "coffee.png", photo("coffee"))


@pytest.fixture
def drawing(tmp_path):
    """Two rooms, centered on 85, 100 and 215, 100."""
    page = Image.new("L", (300, 200), 255)
    ImageDraw.Draw(page).rectangle((20, 20, 280, 180), outline=0, width=3)
    ImageDraw.Draw(page).line((150, 20, 150, 180), fill=0, width=3)
    page.save(tmp_path / "rooms.png", dpi=(300, 300))
    return tmp_path / "rooms.png"


@pytest.fixture
def clip(tmp_path):
    """Two shots of 12 frames, at 12 frames a second."""
    with av.open(tmp_path / "reel.mp4", "w") as film:
        stream = film.add_stream("libx264", 12, width=128, height=96)
        for name in ("astronaut", "coffee"):
            for shift in range(12):
                pixels = np.ascontiguousarray(gray(name, 160)[:96, shift : shift + 128])
                film.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        film.mux(stream.encode())
    return tmp_path / "reel.mp4"


class Server:
    """A real server on a thread, which keeps its port when it is started again."""

    def __init__(self):
        self._port, self._thread = 0, None

    def start(self, app):
        listener = listen(self._port)
        self._port, self.url = listener.getsockname()[1], address(listener)
        self._server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])
        self._thread.start()
        return self.url

    def stop(self):
        if self._thread:
            self._server.should_exit = True
            self._thread.join()


@pytest.fixture
def server():
    running = Server()
    yield running
    running.stop()


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def context(browser, server):
    """Fails the test if a page throws, breaks its security policy or asks another host."""
    faults = []
    screen = {"width": 1000, "height": 700}
    with browser.new_context(viewport=screen, has_touch=True, reduced_motion="reduce") as made:
        made.set_default_timeout(90_000)
        made.on("weberror", lambda error: faults.append(error.error))
        made.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        made.on("request", lambda asked: server.url in asked.url or faults.append(asked.url))
        yield made
    assert not faults
