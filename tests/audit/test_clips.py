import av
import numpy as np
import pytest
from pictures import lab, photo

from retint.audit import audit, export_gray
from retint.color.gamut import lab_to_rgb
from retint.media.video_read import Film


def write_clip(path, casts):
    """A still face at four frames a second, with that cast on each frame's b*."""
    path.parent.mkdir(exist_ok=True)
    face = lab(photo()[16:112, 64:160])
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", 4, width=96, height=96, pix_fmt="bgr0")
        for cast in casts:
            pixels = lab_to_rgb(face + np.array([0, 0, cast]), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path


def test_drift_is_the_wandering_of_the_error_and_not_its_size(tmp_path, flat, no_pictures):
    clip = write_clip(tmp_path / "data" / "face.mkv", [0] * 4)
    casts = {"steady": [6] * 4, "flickering": [-4, 4, -4, 4], "short": [0]}
    for name, cast in casts.items():
        write_clip(tmp_path / name / "face.avi", cast)
    options = {"methods": [flat()], "results": {name: tmp_path / name for name in casts}}
    result = audit(clip, tmp_path / "out", **options)
    drift = result.scores.set_index("Model")["Skin drift"]
    assert drift["flickering"] == pytest.approx(np.std(casts["flickering"], ddof=1), rel=0.1)
    assert drift[["steady", "flat"]].max() < 0.2
    assert result.drift.query("Model == 'steady'")["Seconds"].tolist() == [0, 0.25, 0.5, 0.75]
    assert result.failures["cause"].tolist() == ["the result has fewer frames than the original"]
    assert audit(clip, tmp_path / "out", **options).drift.equals(result.drift)


def test_a_clip_is_exported_in_gray(tmp_path):
    export_gray(write_clip(tmp_path / "data" / "face.avi", [0] * 3).parent, tmp_path / "gray")
    frames = [picture for _, picture in Film(tmp_path / "gray" / "face.mkv").pictures()]
    assert len(frames) == 3
    assert np.abs(lab(frames[0]) - lab(photo()[16:112, 64:160]) * [1, 0, 0]).max() < 0.6
