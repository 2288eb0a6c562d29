import io
import json

import numpy as np
import pytest
from fastapi.testclient import TestClient
from pictures import gray, photo, save
from PIL import Image
from scipy.stats import binomtest

from retint.errors import InputError
from retint.studio.trial.answers import Answer
from retint.studio.trial.app import Trial, trial_app
from retint.studio.trial.rates import fooling_rates, wilson

CHANNELS = {"reddish": 0, "bluish": 2}


@pytest.fixture
def folder(tmp_path):
    """Real pictures are green, and each method has a color and a size of its own."""
    for number in range(20):
        real = np.zeros((40, 60, 3), np.uint8)
        real[..., 1], real[:9, :, 0] = 150 + number, 200
        save(tmp_path / "original" / f"{number}.jpg", real)
        for method, channel in CHANNELS.items():
            fake = np.zeros((20, 30, 3), np.uint8)
            fake[..., channel] = 200
            save(tmp_path / method / f"{number}-color.png", fake)
    return tmp_path


def client(trial):
    return TestClient(trial_app(trial), base_url="http://localhost")


def sit(server, is_fooled_by):
    """Judges by looking. Returns every response, and the place of each real picture."""
    judge, responses, places = f"/api/judges/{server.post('/api/judges').json()['id']}", [], []
    while (at := server.get(judge).json())["round"] < at["total"]:
        pair = server.get(f"{judge}/pair")
        halves = np.hsplit(np.asarray(Image.open(io.BytesIO(pair.content))), 2)
        strongest = [half.mean(axis=(0, 1)).argmax() for half in halves]
        places.append(real := strongest.index(1))
        chosen = 1 - real if strongest[1 - real] == CHANNELS[is_fooled_by] else real
        body = {"round": at["round"], "real": chosen, "milliseconds": 700}
        responses.append((at, pair, server.post(f"{judge}/answers", json=body).json()))
        assert server.post(f"{judge}/answers", json=body).status_code == 422
    return responses, places


def test_rates_follow_the_answers_and_survive_a_restart(folder):
    server = client(Trial(folder))
    places = [*sit(server, "bluish")[1], *sit(server, "bluish")[1]]
    assert set(places) == {0, 1}
    rates = client(Trial(folder)).get("/api/rates").json()
    assert [(r["method"], r["rate"], r["answers"], r["judges"]) for r in rates] == [
        ("bluish", 1, 16, 2),
        ("reddish", 0, 16, 2),
    ]
    saved = [json.loads(line) for line in (folder / "trial-answers.jsonl").read_text().splitlines()]
    first, second = ([line["picture"] for line in saved[n : n + 20]] for n in (0, 20))
    assert len(set(first)) == 20
    assert first != second


def test_nothing_but_the_pixels_differs_between_pairs(folder):
    responses, _ = sit(client(Trial(folder)), "bluish")
    headers = [{**pair.headers, "content-length": ""} for _, pair, _ in responses]
    assert all(each == headers[0] for each in headers)
    for at, pair, verdict in responses:
        assert at.keys() == {"round", "practice", "total"}
        assert not Image.open(io.BytesIO(pair.content)).info
        assert (verdict["right"] is None) == (at["round"] >= at["practice"])


def test_loose_photos_meet_the_builtin_model_and_unfit_ones_are_left_out(tmp_path):
    for name, pixels in (("a", photo(side=64)), ("b", photo("coffee", 64)), ("c", gray(side=64))):
        save(tmp_path / f"{name}.png", pixels)
    trial = Trial(tmp_path, (complaints := []).append)
    judge = trial.begin()
    while (sitting := trial.sitting(judge)).current:
        trial.answer(judge, sitting.done, 0, 1)
    assert sorted((a.picture, a.method) for a in trial.answers.all) == [
        ("a", "builtin"),
        ("b", "builtin"),
    ]
    assert ["c.png: an original must be in color" in line for line in complaints] == [True]


def test_a_wrong_folder_is_explained(folder):
    with pytest.raises(InputError, match="has no originals"):
        Trial((folder / "empty").mkdir() or folder / "empty")
    (folder / "trial-answers.jsonl").write_text('\n{"judge": "a')
    with pytest.raises(InputError, match="line 2 is not a whole answer"):
        Trial(folder)
    save(folder / "stranger" / "other.png", photo(side=16))
    with pytest.raises(InputError, match="named like an original"):
        Trial(folder)


@pytest.mark.parametrize(("hits", "count"), [(0, 10), (3, 17), (81, 263), (40, 40)])
def test_wilson_agrees_with_scipy(hits, count):
    expected = binomtest(hits, count).proportion_ci(method="wilson")
    assert wilson(hits / count, count) == pytest.approx(expected, abs=1e-9)


def test_the_interval_holds_when_judges_and_pictures_differ():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        ease = rng.normal(size=(12, 1)) + rng.normal(size=(1, 30)) + rng.logistic(size=(12, 30))
        answers = [
            Answer(str(judge), str(picture), "m", False, False, bool(value > 0), 0, "")
            for (judge, picture), value in np.ndenumerate(ease)
        ]
        [rate] = fooling_rates(answers)
        covered.append(rate.low < 0.5 < rate.high)
    assert np.mean(covered) > 0.89
