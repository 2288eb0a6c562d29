"""The studio's speed and memory, measured in Chromium against a freshly started server."""

import os
import re
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import Browser, Page, expect, sync_playwright

from benchmarks.measure import RETINT, gray_scan, table

HINTS, ALBUM = 15, 200

# From the user's last action to the end of the frame in which its result is first drawn.
STOPWATCH = """() => {
    const stage = document.getElementById("stage");
    let acted;
    for (const type of ["drop", "pointerdown", "pointermove"]) {
        const note = (event) => (type === "drop" || event.buttons) && (acted = event.timeStamp);
        addEventListener(type, note, true);
    }
    window.elapsed = () => window.lap;
    new MutationObserver(() => {
        if (stage.ariaBusy === "true") return;
        window.lap = new Promise((resolve) =>
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - acted))));
    }).observe(stage, { attributeFilter: ["aria-busy"] });
    document.body.append(Object.assign(document.createElement("input"),
        { id: "dragged", type: "file", multiple: true, hidden: true }));
}"""
DROP = """() => {
    const dataTransfer = new DataTransfer();
    for (const file of document.getElementById("dragged").files) dataTransfer.items.add(file);
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@contextmanager
def studio(browser: Browser, density: int = 1) -> Iterator[tuple[Page, int, float]]:
    """A page, the server's process id, and the milliseconds until it printed its address."""
    command = [*RETINT, "studio", "--no-browser", "--port", "0"]
    with tempfile.TemporaryDirectory() as home:
        started, environment = time.perf_counter(), {**os.environ, "RETINT_STUDIO": home}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as server:
            try:
                url = server.stdout.readline().split()[-1].decode()
                printed = 1000 * (time.perf_counter() - started)
                screen = {"width": 1440, "height": 900}
                with browser.new_page(viewport=screen, device_scale_factor=density) as page:
                    page.set_default_timeout(120_000)
                    page.goto(url)
                    page.locator("#start").wait_for()
                    page.evaluate(STOPWATCH)
                    yield page, server.pid, printed
            finally:
                server.send_signal(signal.SIGINT)


def elapsed(page: Page) -> float:
    page.locator("#stage[aria-busy=false]").wait_for()
    return page.evaluate("elapsed()")


def drop(page: Page, *files: Path) -> float:
    page.set_input_files("#dragged", files)
    page.evaluate(DROP)
    return elapsed(page)


def hints(page: Page) -> list[float]:
    times = []
    # Pauses vary, so that some clicks meet the page while it sharpens or fetches thumbnails.
    plan = np.random.default_rng(0).uniform((200, 140, 100), (1000, 740, 1000), (HINTS, 3))
    for x, y, pause in plan.tolist():
        page.keyboard.press("Escape")
        page.wait_for_timeout(pause)
        page.mouse.click(x, y)
        times.append(elapsed(page))
    page.click("#clear")
    return times


def strokes(page: Page) -> list[float]:
    page.keyboard.press("b")
    times = []
    for y in range(200, 700, 100):
        page.mouse.move(250, y)
        page.mouse.down()
        page.mouse.move(950, y + 60, steps=40)
        page.mouse.up()
        times.append(elapsed(page))
    return times


def speeds(browser: Browser, photo: Path) -> Iterator[tuple[str, int, int]]:
    def row(name: str, times: list[float]) -> tuple[str, int, int]:
        return name, round(statistics.median(times)), round(max(times))

    starts = []
    for _ in range(3):
        with studio(browser) as (page, _, printed):
            starts.append((printed, drop(page, photo)))
    yield row("From the command to its address", [start[0] for start in starts])
    yield row("From the drop to first color, on a new server", [start[1] for start in starts])
    with studio(browser) as (page, _, _):
        drop(page, photo)
        page.keyboard.press("c")
        yield row("From a click to its color", hints(page))
        page.keyboard.press("1")
        yield row("The same, zoomed to 100%", hints(page))
        page.keyboard.press("0")
        yield row("From the end of a fast stroke to its color", strokes(page))
    with studio(browser, density=2) as (page, _, _):
        drop(page, photo)
        page.keyboard.press("c")
        yield row("From a click to its color, at twice the screen's density", hints(page))


def megabytes(process: int, field: str) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return round(int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6)


def memory(browser: Browser, photo: Path) -> Iterator[tuple[int, int, int]]:
    copies = [photo.with_stem(str(number)) for number in range(ALBUM)]
    for copy in copies:
        copy.write_bytes(photo.read_bytes() + copy.name.encode())  # So that no two are one file.
    with studio(browser) as (page, server, _):
        drop(page, *copies)
        expect(page.locator("#album li")).to_have_count(ALBUM, timeout=1_200_000)
        inspector = browser.new_browser_cdp_session()
        for viewed in range(2, ALBUM + 1):
            page.keyboard.press("PageDown")
            elapsed(page)
            if viewed in (10, 100, ALBUM):
                processes = inspector.send("SystemInfo.getProcessInfo")["processInfo"]
                tabs = (megabytes(p["id"], "VmRSS") for p in processes if p["type"] == "renderer")
                yield viewed, megabytes(server, "VmHWM"), max(tabs)


@contextmanager
def bench() -> Iterator[tuple[Browser, Path]]:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        photo = Path(folder, "photo.jpg")
        cv2.imwrite(str(photo), gray_scan(12), [cv2.IMWRITE_JPEG_QUALITY, 95])
        flags = ["--disable-gpu", "--disable-quic"]
        yield (
            playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags),
            photo,
        )


def run() -> None:
    if not shutil.which("chromium"):
        print("chromium is not on PATH")
        return
    with bench() as (browser, photo):
        table(("On a 12 MP JPEG", "Median (ms)", "Slowest (ms)"), speeds(browser, photo))
        if Path("/proc").is_dir():
            header = (f"Viewed, of {ALBUM} such photos", "Server's peak (MB)", "Tab (MB)")
            table(header, memory(browser, photo))
