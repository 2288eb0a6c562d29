"""The main flows, in Chromium."""

import base64
import io
import json
import re
import sys
import zipfile

import numpy as np
import pytest
from pictures import lab, photo, save
from PIL import Image
from playwright.sync_api import expect

from retint.methods.words.detectors import open_detector
from retint.project.archive import read_project
from retint.studio.app import studio_app
from retint.studio.trial.app import Trial, trial_app

DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
SUIT = (0.3, 0.75)


class Editor:
    """A tab. Places are shares of the picture's size."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.goto(url)
        self.hints = self.page.locator(".pin.hint")
        expect(self.page.locator("main:visible")).to_be_visible()

    def drop(self, *paths):
        self.page.evaluate(DROP, [[path.name, list(path.read_bytes())] for path in paths])
        expect(self.page.locator(".toast.working")).to_have_count(0)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def settle(self):
        expect(self.page.locator("#stage")).to_have_attribute("aria-busy", "false")

    def canvas(self):
        self.settle()
        url = self.page.locator("#picture").evaluate("canvas => canvas.toDataURL()")
        return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))

    def lab(self, place=None):
        canvas = self.canvas()
        shown = lab(np.asarray(canvas.crop(canvas.getbbox())))
        return shown[int(place[1] * len(shown)), int(place[0] * shown.shape[1])] if place else shown

    def at(self, *places):
        left, top, right, bottom = self.canvas().getbbox()
        stage = self.page.locator("#stage").bounding_box()
        x, y = stage["x"] + left, stage["y"] + top
        return [(x + u * (right - left), y + v * (bottom - top)) for u, v in places]

    def drag(self, *places):
        first, *rest = self.at(*places)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=4)
        self.page.mouse.up()

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value

    def saved(self):
        """The first picture's edit, as the server has it."""
        expect(self.page.locator("#saved")).to_have_text("· Saved")
        return self.page.request.get(self.page.url.replace("?work=", "api/works/")).json()["items"][
            0
        ]["edit"]


@pytest.fixture
def editor(context, server, tmp_path):
    return Editor(context, server.start(studio_app(tmp_path / "home")))


def test_from_a_drop_to_an_export(editor, portrait, tmp_path, retint_command):
    page = editor.page
    editor.drop(portrait)
    chroma = np.abs(editor.lab()[..., 1:]).sum(axis=-1)
    assert chroma[:, : chroma.shape[1] // 4].max() < 1 < chroma[:, chroma.shape[1] // 2 :].mean()
    page.get_by_role("slider", name="Before and after").press("Home")
    assert np.abs(editor.lab()[:, :100, 1:]).mean() > 1

    editor.press("Green")
    editor.drag(SUIT)
    assert editor.lab(SUIT)[1] < -10
    expect(page.locator("#likeliest .swatch")).to_have_count(6)
    page.locator("#spot-skin .swatch").last.click()
    assert editor.lab(SUIT)[1] > -5
    page.keyboard.press("Control+z")
    assert editor.lab(SUIT)[1] < -10
    editor.drag(SUIT, (0.5, 0.5))
    [hint] = editor.saved()["hints"]
    assert (hint["x"], hint["y"]) == pytest.approx((128, 128), abs=1.5)

    editor.press("Export")
    exported = editor.download("Export")
    retint_command("colorize", portrait, "--hint", "{x},{y},{color}".format(**hint))
    assert exported.path().read_bytes() == (tmp_path / exported.suggested_filename).read_bytes()

    editor.download("Save project").save_as(project := tmp_path / "mine.retint")
    editor.hints.press("Delete")
    expect(editor.hints).to_have_count(0)
    editor.drop(project)
    expect(editor.hints).to_have_count(1)


def test_painting_fast_asks_once_at_a_time_and_ends_on_the_newest(editor, portrait):
    page, held = editor.page, []
    editor.drop(portrait)
    page.keyboard.press("b")
    start, end = editor.at(SUIT, (0.5, 0.85))
    page.route(
        "**/api/view",
        lambda r: held.append(r) if "box" in r.request.post_data_json else r.continue_(),
    )
    for color in ("Red", "Yellow", "Blue"):
        editor.press(color)
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=5)
        page.mouse.up()
    assert len(editor.saved()["strokes"]) == 3
    assert len(held) == 1
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "true")
    with page.expect_request(lambda r: "box" in (r.post_data or "")) as second:
        held[0].continue_()
    assert len(second.value.post_data_json["item"]["edit"]["strokes"]) == 3
    page.unroute("**/api/view")
    assert editor.lab((0.4, 0.8))[2] < -15

    page.keyboard.press("i")
    editor.drag((0.4, 0.8))
    expect(page.locator("[data-do=brush]")).to_have_attribute("aria-pressed", "true")
    red, _, blue = bytes.fromhex(page.input_value("#color")[1:])
    assert blue > red
    page.keyboard.press("e")
    page.keyboard.type("]]")
    editor.drag(SUIT, (0.5, 0.85))
    assert editor.lab((0.4, 0.8))[2] > -15


def test_a_reload_a_restart_and_a_second_tab_lose_nothing(
    editor, context, server, portrait, tmp_path
):
    page = editor.page
    editor.drop(portrait)
    editor.drag((0.5, 0.2))
    page.reload()
    expect(editor.hints).to_have_count(1)

    [point] = editor.at((0.8, 0.8))
    server.stop()
    page.mouse.click(*point)
    expect(page.locator("#notice")).to_contain_text("not running")
    url = page.url
    page.close()
    server.start(studio_app(tmp_path / "home"))
    first = Editor(context, url)
    expect(first.hints).to_have_count(2)

    second = Editor(context, url)
    first.drag((0.1, 0.1))
    first.saved()
    second.press("Clear marks")
    expect(second.page.locator("#toasts")).to_contain_text("its own copy")
    assert (len(first.saved()["hints"]), len(second.saved()["hints"])) == (3, 0)


def test_an_album_with_a_bad_file_and_an_odd_name(editor, portrait, reference, tmp_path):
    page, odd = editor.page, portrait.rename(tmp_path / "<img src=x onerror=alert(1)> & ü.png")
    (bad := tmp_path / "<b>bad.jpg").write_text("no picture")
    editor.drop(odd, reference)
    editor.drag(SUIT)
    before = editor.canvas()
    editor.drop(bad)
    expect(page.locator(".toast[role=alert]")).to_contain_text("<b>bad.jpg: not a JPEG")
    expect(page.locator("#name")).to_have_text(odd.name)
    assert editor.canvas().tobytes() == before.tobytes()

    page.keyboard.press("PageDown")
    editor.press("Replace its colors")
    expect(page.locator("#notice")).to_be_hidden()
    expect(editor.hints).to_have_count(0)
    editor.press("Remove picture")
    page.locator("#toasts").get_by_role("button", name="Undo").click()
    editor.press("Export")
    page.get_by_label("All 2").check()
    assert len(zipfile.ZipFile(editor.download("Export").path()).namelist()) == 2


def test_every_kind_of_guidance(editor, portrait, reference):
    page = editor.page
    editor.drop(portrait)
    page.keyboard.press("c")
    seen = [editor.canvas().tobytes()]
    for act in (
        lambda: editor.press("Variant 3"),
        lambda: (editor.press("Teal"), editor.press("Current color")),
        lambda: (
            page.set_input_files("#reference-files", reference),
            expect(page.locator("#references li")).to_have_count(1),
        ),
        lambda: editor.press("Uncertainty"),
    ):
        act()
        seen.append(editor.canvas().tobytes())
    assert len(set(seen)) == 5

    page.get_by_label("Method").select_option("reinhard")
    editor.press("Remove what it cannot use")
    expect(page.locator("#notice")).to_be_hidden()
    page.keyboard.press("s")
    editor.drag((0.44, 0.25))
    editor.drag(SUIT)
    page.get_by_label("Saturation").fill("0")
    assert np.abs(editor.lab()[..., 1:]).max() < 1
    expect(page.locator("#samples li")).to_contain_text(["Chroma 0"] * 2)


def test_keyboard_touch_pen_and_zoom(editor, context, portrait):
    page = editor.page
    editor.drop(portrait)
    editor.settle()
    page.locator("#stage").press("Enter")
    expect(page.locator("#likeliest .swatch").first).to_be_focused()
    page.keyboard.press("Escape")
    editor.hints.press("Shift+ArrowRight")
    assert 133 < editor.saved()["hints"][0]["x"] < 142
    tree = context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    roles = {"button", "slider", "textbox", "combobox", "checkbox", "ColorWell"}
    names = [node["name"]["value"] for node in tree if node.get("role", {}).get("value") in roles]
    assert len(names) > 50
    assert all(names)

    tap, left, right = editor.at((0.2, 0.2), (0.4, 0.8), (0.6, 0.8))
    page.touchscreen.tap(*tap)
    expect(editor.hints).to_have_count(2)
    page.keyboard.press("b")
    device, zoom = context.new_cdp_session(page), int(page.inner_text("#zoom")[:-1])
    for kind, spread in (("touchStart", 0), ("touchMove", 20), ("touchMove", 56)):
        points = [{"x": left[0] - spread, "y": left[1]}, {"x": right[0] + spread, "y": right[1]}]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#zoom")).not_to_have_text(f"{zoom}%")
    page.keyboard.press("0")
    for kind, (x, y) in (("mousePressed", left), ("mouseMoved", right), ("mouseReleased", right)):
        pen = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        device.send("Input.dispatchMouseEvent", pen)
    [stroke] = editor.saved()["strokes"]
    assert stroke["path"] == pytest.approx([102.4, 204.8, 153.6, 204.8], abs=1.5)


def test_line_art_fills_live_and_exports_layers(editor, drawing):
    editor.drop(drawing)
    editor.press("Color it as line art")
    editor.drag((0.3, 0.5))
    editor.page.keyboard.press("b")
    editor.press("Blue")
    editor.drag((0.7, 0.4), (0.7, 0.6))
    assert editor.lab((0.15, 0.8))[1] > 40
    assert editor.lab((0.85, 0.2))[2] < -40
    editor.press("Export")
    editor.page.get_by_label("Photoshop").check()
    exported = editor.download("Export")
    assert (exported.suggested_filename, exported.path().read_bytes()[:4]) == (
        "rooms-flat.psd",
        b"8BPS",
    )


def test_a_clip_is_corrected_on_a_frame_and_rendered(editor, clip, tmp_path):
    page = editor.page
    editor.drop(clip)
    editor.press("Shot 2")
    editor.drag((0.5, 0.5))
    page.keyboard.press(".")
    expect(editor.hints).to_have_count(0)
    editor.press("Corrected frame at 0:01.50")
    expect(editor.hints).to_have_count(1)
    editor.download("Save project").save_as(tmp_path / "a.retint")
    assert read_project(tmp_path / "a.retint")[0].edit.hints[0].time == 1.5

    page.route("**/api/exports/*", lambda route: route.request.method == "GET" or route.continue_())
    editor.press("Preview shot")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(page.get_by_role("progressbar")).to_be_visible()
    with page.expect_response(lambda answer: answer.request.method == "DELETE"):
        editor.press("Cancel")
    page.unroute("**/api/exports/*")
    editor.press("Export")
    assert editor.download("Render").suggested_filename == "reel-color.mp4"


def test_a_message_leaves_a_clips_controls_free(editor, clip, tmp_path):
    (tmp_path / "notes.png").write_text("box 12")
    editor.drop(clip, tmp_path / "notes.png")
    editor.settle()
    message = editor.page.get_by_role("alert").filter(has_text="notes.png").bounding_box()
    assert message["y"] + message["height"] < editor.page.locator("#timeline").bounding_box()["y"]


def test_words_without_their_extra_give_a_command_to_copy_and_a_way_back(
    editor, portrait, monkeypatch
):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    open_detector.cache_clear()
    editor.drop(portrait)
    editor.page.locator("#prompt").fill("a red tie")
    editor.page.keyboard.press("Enter")
    expect(editor.page.locator("#notice-text")).to_have_text(re.compile(r'"retint\[words\]"$'))
    editor.press("Remove the words")
    expect(editor.page.locator("#notice")).to_be_hidden()


def test_a_judge_sits_the_trial(context, server, tmp_path):
    for folder, name in np.ndindex(2, 2):
        pixels = np.roll(photo(("astronaut", "coffee")[name], 64), folder, axis=2)
        save(tmp_path / ("original", "<i>secret")[folder] / f"{name}.png", pixels)
    page = context.new_page()
    page.goto(server.start(trial_app(Trial(tmp_path))))
    page.get_by_role("button", name="Begin").click()
    page.get_by_role("button", name="The first was real").click()
    expect(page.locator("#cue")).to_contain_text("Practice is over")
    page.reload()
    expect(page.locator("#second")).to_be_enabled()
    expect(page.locator("#picture")).to_be_hidden()
    assert "secret" not in page.content()
    page.keyboard.press("2")
    expect(page.locator("#rates td").first).to_have_text("<i>secret")
    lines = (tmp_path / "trial-answers.jsonl").read_text().splitlines()
    assert [json.loads(line)["practice"] for line in lines] == [True, False]
