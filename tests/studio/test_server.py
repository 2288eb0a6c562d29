import gc
import os
import signal
import subprocess
import sys
import threading
import urllib.request

import numpy as np
import pytest
from fastapi.testclient import TestClient
from pictures import lab, photo, save

from retint.project.model import Item
from retint.shelf import Shelf
from retint.studio import app, subjects
from retint.studio.launch import listen
from retint.studio.store import Store, Work

WORK = "a" * 32


def stored(tmp_path):
    return sorted(path for path in (tmp_path / "home").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.test:7384"},
        {"host": "127.0.0.1.example.test"},
        {"host": "localhost:7384@example.test"},
        {"origin": "http://example.test"},
        {"origin": "http://127.0.0.1:9"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_are_refused(studio, tmp_path, portrait, headers):
    assert studio.get("/api/works", headers=headers).status_code == 403
    sent = studio.post("/api/items?name=a.png", content=portrait.read_bytes(), headers=headers)
    assert sent.status_code == 403
    assert not stored(tmp_path)


def test_the_page_loads_by_either_name_and_from_a_link(studio):
    own = {"host": "localhost:7384", "origin": "http://localhost:7384"}
    for headers in (own, {"sec-fetch-site": "cross-site"}):
        page = studio.get("/", headers=headers)
        assert page.status_code == 200
        assert "default-src 'self'" in page.headers["content-security-policy"]


def test_no_request_names_a_path(studio, tmp_path, portrait):
    item = studio.post("/api/items?name=../../out.png", content=portrait.read_bytes()).json()[0]
    assert stored(tmp_path) == [tmp_path / "home" / "files" / item["file"]]
    for wrong in ({"file": str(portrait)}, {"edit": {"method": str(tmp_path)}}):
        assert studio.post("/api/view", json={"item": {**item, **wrong}}).status_code == 422
    assert studio.post("/api/exports", json={"items": [item], "suffix": "/../x"}).status_code == 422
    work = {"items": [], "writer": "w", "revision": 1}
    assert studio.put("/api/works/..%5Cx", json=work).status_code == 422
    assert studio.get("/static/%2E%2E/app.py").status_code == 404
    assert studio.export([item], tmp_path / "d").name == "_.._out-color.png"


def test_an_upload_over_the_limit_leaves_nothing(studio, tmp_path, monkeypatch):
    monkeypatch.setattr(app, "LARGEST_UPLOAD", 1000)
    for body in (bytes(1001), iter([bytes(600)] * 2)):
        assert studio.post("/api/items?name=a.png", content=body).status_code == 413
    assert not stored(tmp_path)


@pytest.mark.parametrize(
    ("route", "name", "length", "message"),
    [
        ("items", "a.png", 0, "the file is empty"),
        ("items", "a.png", 3000, "the file is damaged or cut short"),
        ("items", "a.mp4", 3000, "not a video"),
        ("items", "a.retint", 3000, "not a Retint project"),
        ("references", "a.png", None, "the reference is monochrome"),
        ("references", "a.png", 3000, "the file is damaged"),
    ],
)
def test_a_bad_file_is_explained(studio, tmp_path, portrait, route, name, length, message):
    answer = studio.post(f"/api/{route}?name={name}", content=portrait.read_bytes()[:length])
    assert (answer.status_code, answer.json()["error"][: len(message)]) == (422, message)
    assert not stored(tmp_path)


def test_wrong_questions_are_explained(studio, portrait, reference):
    item = studio.add(portrait)
    for question, message in (
        ({"item": item, "box": [300, 0, 400, 10]}, "outside the picture"),
        ({"item": {**item, "page": 1}}, "no page 2"),
        ({"item": {**item, "file": "0" * 64}}, "no longer has portrait.png"),
        ({"item": {**item, "edit": {"method": "levin"}}}, "needs hints or strokes"),
        ({"item": studio.add(reference)}, "already has color"),
    ):
        assert message in studio.post("/api/view", json=question).json()["error"]
    assert "not JSON" in studio.post("/api/view", content=b"{").json()["error"]


def test_choices_have_the_lightness_of_their_place(studio, tmp_path):
    halves = np.repeat(np.uint8([[70, 190]]), 32, axis=1).repeat(64, axis=0)
    item = studio.add(save(tmp_path / "halves.png", halves))
    for x in (8, 56):
        found = studio.post(
            "/api/choices", json={"item": item, "places": [{"x": x, "y": 9}]}
        ).json()
        odds = [choice["probability"] for choice in found["likeliest"]]
        assert odds == sorted(odds, reverse=True)
        skin = lab(np.uint8([[list(bytes.fromhex(color[1:])) for color in found["skin"]]]))[0]
        assert skin[:, 0] == pytest.approx(lab(halves)[9, x, 0], abs=1)
        hues = np.degrees(np.arctan2(skin[:, 2], skin[:, 1]))
        assert 30 < hues.min() < 45 < 65 < hues.max() < 82


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (700, 2)])
def test_any_shape_shows(studio, tmp_path, shape):
    source = save(tmp_path / "a.png", np.full((*shape, 2), (120, 255), np.uint8))
    stroke = {"path": [0, 0, 900, 900], "width": 3000, "color": "red"}
    shown = studio.view(studio.add(source, edit={"strokes": [stroke]}), area=500)
    assert (shown[..., 0] > shown[..., 2]).all()


def test_an_album_keeps_few_pictures_in_memory_even_when_they_fail(studio, tmp_path):
    def alive():
        return sum(type(each) is subjects.Photo for each in gc.get_objects())

    gc.collect()
    before = alive()
    gc.disable()  # The collector counts objects, not bytes, so it may not come for a long time.
    try:
        for side in range(40, 52):
            item = studio.add(save(tmp_path / "a.png", photo(side=side)))
            assert studio.post("/api/view", json={"item": item}).json()["hasColor"]
        assert 0 < alive() - before <= subjects.KEPT_SUBJECTS
    finally:
        gc.enable()


def test_a_shelf_minds_its_weight_and_slow_work_blocks_no_other_key():
    shelf, release = Shelf(10, len, 5), threading.Event()
    slow = threading.Thread(target=shelf.get, args=["slow", lambda: release.wait() and ""])
    slow.start()
    assert shelf.get("a", lambda: "aaa") == shelf.get("a", lambda: "again")
    shelf.get("glance", lambda: "ggg", keep=False)
    assert shelf.get("a", lambda: "again") == "aaa"
    shelf.get("b", lambda: "bbb")
    assert shelf.get("a", lambda: "again") == "again"
    release.set()
    slow.join()


def test_saves_arrive_in_any_order_and_a_second_tab_gets_a_copy(tmp_path):
    store = Store(tmp_path)
    one, two, three = ((Item(name, "0" * 64),) for name in "123")
    assert store.save(WORK, Work(two, "first", 2)) == WORK
    assert store.save(WORK, Work(one, "first", 1)) == WORK
    copy = store.save(WORK, Work(three, "second", 2), base=1)
    assert store.save(WORK, Work(three, "second", 2), base=1) == copy
    assert (store.load(WORK).items, store.load(copy).items) == (two, three)
    assert store.save(WORK, Work(one, "reloaded", 3), base=2) == WORK


def test_only_unused_copies_are_deleted(tmp_path):
    store = Store(tmp_path)
    own, common, stray, fresh = (digit * 64 for digit in "1234")
    for digest in (own, common, stray, fresh):
        (store.files / digest).touch()
        os.utime(store.files / digest, None if digest == fresh else (0, 0))
    store.save(WORK, Work([Item("a", own), Item("b", common)], "w", 1))
    store.save("b" * 32, Work([Item("b", common)], "w", 1))
    store.sweep()
    assert {path.name for path in store.files.iterdir()} == {own, common, fresh}
    store.remove(WORK)
    assert {path.name for path in store.files.iterdir()} == {common, fresh}


def test_the_same_files_go_on_where_they_were_left(tmp_path, portrait):
    (tmp_path / "bad.jpg").write_text("no picture")

    def launched():
        made = app.studio_app(tmp_path / "home", files=[portrait, tmp_path / "bad.jpg"])
        return TestClient(made, base_url="http://localhost")

    with launched() as first:
        launch = first.get("/api/launch").json()
        assert launch["faults"][0].startswith("bad.jpg: not a JPEG")
        [item] = first.get(url := f"/api/works/{launch['work']}").json()["items"]
        item["edit"]["seed"] = 9
        first.put(url, json={"items": [item], "writer": "tab", "base": 1, "revision": 2})
    with launched() as second:
        assert second.get("/api/launch").json() == launch
        assert second.get(url).json()["items"] == [item]


def test_the_command_serves_on_loopback_until_interrupted(tmp_path):
    command = [sys.executable, "-m", "retint", "studio", "--no-browser", "--port", "0"]
    environment = {**os.environ, "RETINT_STUDIO": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<title>Retint" in direct.open(url).read()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_the_command_explains_wrong_use(tmp_path, retint_command):
    assert "no such file" in retint_command("studio", tmp_path / "none.jpg").err
    assert retint_command("studio", tmp_path, "--trial", tmp_path).status == 2
    with listen(0) as taken:
        assert taken.getsockname()[0] == "127.0.0.1"
        assert "is taken" in retint_command("studio", "--port", taken.getsockname()[1]).err
