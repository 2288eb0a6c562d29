"""The studio's speed and memory, measured in Chromium."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, expect

from benchmarks import clips
from benchmarks.browser import (
    chromium,
    drop,
    elapsed,
    export,
    hints,
    megabytes,
    press,
    strokes,
    studio,
)
from benchmarks.drawings import PAGES, line_drawing
from benchmarks.measure import gray_scan, saved
from benchmarks.timings import STUDIO, Row

ALBUM = 200


def rows(folder: Path) -> Iterator[Row]:
    with chromium() as browser:
        for megapixels in (120, 12):
            photo = saved(folder / "photo.jpg", gray_scan(megapixels))
            yield from _photo(browser, photo, f"{megapixels} MP")
        with studio(browser, density=2) as (page, _, printed):
            yield Row("From the command to its address", STUDIO, "", printed)
            drop(page, photo)
            page.keyboard.press("c")
            yield _row("A click, at twice the screen's density", "12 MP", hints(page))
            page.keyboard.press("1")
            yield _row("The same, zoomed to 100%", "12 MP", hints(page))
        for size in PAGES[1:]:
            yield from _drawing(browser, folder, size)
        yield from _clip(browser, clips.long_shot(folder / "shot.mp4", 720, 576, 4), "576p, 4 s")
        if Path("/proc").is_dir():
            yield from _album(browser, photo)


def _photo(browser: Browser, photo: Path, size: str) -> Iterator[Row]:
    with studio(browser) as (page, _, _):
        yield Row("From the drop to first color", STUDIO, size, drop(page, photo))
        page.keyboard.press("c")
        yield _row("A click", size, hints(page))
        yield _row("A fast stroke", size, strokes(page))
        yield Row("Export", STUDIO, size, export(page, "Export"))


def _drawing(browser: Browser, folder: Path, shape: tuple[int, int]) -> Iterator[Row]:
    drawing = line_drawing(0, *shape).drawing
    with studio(browser) as (page, _, _):
        drop(page, saved(folder / "drawing.png", drawing))
        press(page, "Color it as line art")
        size = f"{drawing.size / 1e6:.2g} MP"
        yield Row("Turning to line art", STUDIO, size, elapsed(page))
        yield _row("A stroke on line art", size, strokes(page))


def _clip(browser: Browser, clip: Path, size: str) -> Iterator[Row]:
    with studio(browser) as (page, _, _):
        yield Row("From a clip's drop to first color", STUDIO, size, drop(page, clip))
        yield Row("Rendering it", STUDIO, size, export(page, "Render"))


def _album(browser: Browser, photo: Path) -> Iterator[Row]:
    copies = [photo.with_stem(str(number)) for number in range(ALBUM)]
    for copy in copies:
        copy.write_bytes(photo.read_bytes() + copy.name.encode())  # So that no two are one file.
    with studio(browser) as (page, server, _):
        drop(page, *copies)
        expect(page.locator("#album li")).to_have_count(ALBUM, timeout=1_200_000)
        inspector, turns = browser.new_browser_cdp_session(), []
        for viewed in range(2, ALBUM + 1):
            page.keyboard.press("PageDown")
            turns.append(elapsed(page))
            if viewed in (ALBUM // 10, ALBUM):
                processes = inspector.send("SystemInfo.getProcessInfo")["processInfo"]
                tab = max(megabytes(p["id"], "VmRSS") for p in processes if p["type"] == "renderer")
                spent, peak = statistics.median(turns), megabytes(server, "VmHWM")
                size, note = f"{viewed} of 12 MP", f"tab {tab} MB"
                yield Row("The next photo of an album", STUDIO, size, spent, peak, note=note)


def _row(work: str, size: str, times: list[float]) -> Row:
    return Row(work, STUDIO, size, statistics.median(times), note=f"slowest {max(times):.2g}")
