"""Drives the studio in Chromium against a freshly started server, and times it in the page."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measure import RETINT

CLICKS = 9

# From the user's last action to the end of the frame in which its result is first drawn.
STOPWATCH = """() => {
    const stage = document.getElementById("stage");
    let acted;
    for (const type of ["drop", "keydown", "pointerdown", "pointermove"]) {
        const always = type !== "pointermove";
        const note = (event) => (always || event.buttons) && (acted = event.timeStamp);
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
    """A page, the server's process id, and the seconds until it printed its address."""
    command = [*RETINT, "studio", "--no-browser", "--port", "0"]
    with tempfile.TemporaryDirectory() as home:
        started, environment = time.perf_counter(), {**os.environ, "RETINT_STUDIO": home}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as server:
            try:
                url = server.stdout.readline().split()[-1].decode()
                printed = time.perf_counter() - started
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
    """The seconds from the last action to its result."""
    page.locator("#stage[aria-busy=false]").wait_for()
    return page.evaluate("elapsed()") / 1000


def drop(page: Page, *files: Path) -> float:
    page.set_input_files("#dragged", files)
    page.evaluate(DROP)
    return elapsed(page)


def hints(page: Page) -> list[float]:
    times = []
    # Pauses vary, so that some clicks meet the page while it sharpens or fetches thumbnails.
    plan = np.random.default_rng(0).uniform((200, 140, 100), (1000, 740, 1000), (CLICKS, 3))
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


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).last.click()


def export(page: Page, button: str) -> float:
    """The seconds from pressing that button in the export dialog to the saved file."""
    press(page, "Export")
    started = time.perf_counter()
    with page.expect_download() as download:
        press(page, button)
    download.value.path()
    return time.perf_counter() - started


def megabytes(process: int, field: str) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return round(int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6)


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=flags)
