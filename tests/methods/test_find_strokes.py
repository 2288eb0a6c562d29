import io

import cv2
import numpy as np
import pytest
from pictures import gray, lab, sepia
from PIL import Image

from retint.errors import InputError
from retint.guidance import strokes
from retint.guidance.strokes import find_strokes

PICTURE = gray("coffee", 360)
PAINTS = [(200, 30, 40), (30, 70, 190), (255, 255, 255), (128, 128, 128)]
LINES = [
    ((30, 30), (120, 50)),
    ((220, 30), (330, 60)),
    ((40, 200), (110, 150)),
    ((150, 190), (200, 200)),
]


def layer(softness=0):
    pixels = np.zeros((*PICTURE.shape, 4), np.uint8)
    alpha = np.zeros(PICTURE.shape, np.uint8)
    for paint, line in zip(PAINTS, LINES, strict=True):
        cv2.line(pixels, *line, paint, 40)
        cv2.line(alpha, *line, 255, 8 + 2 * softness, cv2.LINE_AA)
    pixels[..., 3] = cv2.GaussianBlur(alpha, (0, 0), softness) if softness else alpha
    return pixels


def painted(picture=PICTURE, softness=0):
    under = Image.fromarray(picture).convert("RGBA")
    return np.asarray(Image.alpha_composite(under, Image.fromarray(layer(softness))))[..., :3]


def jpeg(pixels, quality=80):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return np.atleast_3d(Image.open(file))


def scaled(pixels, factor):
    image = Image.fromarray(pixels)
    return np.asarray(
        image.resize([round(n * factor) for n in image.size], Image.Resampling.LANCZOS)
    )


CASES = {
    "layer": (layer(), PICTURE),
    "soft layer": (layer(3), PICTURE),
    "16-bit layer": (layer().astype(np.uint16) * 257, PICTURE),
    "faint layer": (layer() // np.uint8([1, 1, 1, 4]), PICTURE),
    "small layer": (scaled(layer(), 0.5), PICTURE),
    "copy": (painted(), PICTURE),
    "copy with opaque alpha": (np.dstack([painted(), PICTURE | 255]), PICTURE),
    "copy with an erased strip": (
        np.dstack([painted(), np.pad(PICTURE[4:] | 255, ((4, 0), (0, 0)))]),
        PICTURE,
    ),
    "copy of 16 bits": (painted(), PICTURE.astype(np.uint16) * 257),
    "soft copy": (painted(softness=3), PICTURE),
    "jpeg": (jpeg(painted()), PICTURE),
    "larger": (scaled(painted(), 1.7), PICTURE),
    "smaller jpeg": (jpeg(scaled(painted(), 0.75), 90), PICTURE),
    "sepia": (painted(sepia(PICTURE)), sepia(PICTURE)),
    "sepia jpeg": (jpeg(painted(sepia(PICTURE))), sepia(PICTURE)),
    "gray copy of sepia": (painted(), sepia(PICTURE)),
    "retoned": (painted((255 * (PICTURE / 255) ** 1.2).astype(np.uint8)), PICTURE),
    "plain paper": (painted(np.full_like(PICTURE, 230)), PICTURE),
}


@pytest.mark.parametrize("case", CASES)
def test_every_stroke_is_found_undiluted_and_nothing_else(case):
    marks = find_strokes(CASES[case][0], np.atleast_3d(CASES[case][1]))
    cells = marks.cells(PICTURE.shape)
    assert np.mean(layer(3)[..., 3][cells] > 20) > 0.99
    for paint in PAINTS:
        own = marks[(layer()[cells][:, :3] == paint).all(axis=1)]
        assert len(own) > 20
        assert np.hypot(*(own.lab.mean(axis=0) - lab(np.uint8([[paint]]))[0, 0])[1:]) < 6


@pytest.mark.parametrize(
    "strokes",
    [layer() * 0, PICTURE, jpeg(PICTURE, 60), scaled(PICTURE, 0.5), sepia(PICTURE), PICTURE | 255],
)
def test_nothing_painted_is_an_error(strokes):
    with pytest.raises(InputError, match="no strokes were found"):
        find_strokes(np.atleast_3d(strokes), PICTURE[..., None])


def test_another_aspect_or_picture_is_an_error():
    with pytest.raises(InputError, match="aspect ratio"):
        find_strokes(layer()[:200], PICTURE[..., None])
    with pytest.raises(InputError, match="copy of the picture"):
        find_strokes(painted(gray("chelsea", 451)[:240, :360]), PICTURE[..., None])


def test_a_copy_may_keep_the_pictures_transparency():
    alpha = np.pad(PICTURE[10:] | 255, ((10, 0), (0, 0)))
    picture = np.dstack([PICTURE, alpha])
    for strokes_given in (np.dstack([painted(), alpha]), layer()):
        assert layer()[..., 3][find_strokes(strokes_given, picture).cells(alpha.shape)].all()


def test_a_layer_may_be_painted_almost_all_over():
    full = np.full((*PICTURE.shape, 4), (200, 0, 0, 255), np.uint8)
    full[:, 200:], full[:5] = (0, 0, 200, 255), 0
    assert len(find_strokes(full, PICTURE[..., None])) > 0.9 * PICTURE.size


def test_thinning_a_full_layer_keeps_a_lone_dot(monkeypatch):
    monkeypatch.setattr(strokes, "MOST_MARKS", 1000)
    full = np.zeros((*PICTURE.shape, 4), np.uint8)
    full[:100], full[203, 77] = (200, 0, 0, 255), (0, 0, 200, 255)
    marks = find_strokes(full, PICTURE[..., None])
    assert len(marks) < 1200
    assert np.count_nonzero(marks.lab[:, 2] < 0) == 1


def test_white_means_gray_in_a_real_painted_copy(shared):
    copy, picture = (
        np.atleast_3d(Image.open(shared / f"strokes/2{n}.png")) for n in ("-marked", "")
    )
    colors, counts = np.unique(
        find_strokes(copy, picture).lab[:, 1:].round(), axis=0, return_counts=True
    )
    assert np.sort(counts)[-4:].sum() > 0.9 * counts.sum()
    assert not colors[counts.argmax()].any()
