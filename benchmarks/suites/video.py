"""The speed of coloring film, beside a plain transcode and Zhang 2016 frame by frame."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks import clips, zhang2016
from benchmarks.measure import RETINT, SHARED, cold, seconds, table
from retint.media.video_encode import Encoding
from retint.media.video_formats import H264
from retint.media.video_read import Film
from retint.methods.builtin.method import BUILTIN
from retint.video.api import colorize_video, read_frame

# Width, height and grain. The clip has cuts and fast motion, which need the most key frames.
CASES = [(1920, 1080, 0), (1920, 1080, 3), (720, 576, 3)]


def run() -> None:
    BUILTIN.load()
    header = ["Clip", "Retint, fps", "Transcode", "Share of it", "Zhang 2016", "Times that"]
    with tempfile.TemporaryDirectory() as folder:
        rows = (_row(enlarged(Path(folder), *case), case[2]) for case in CASES)
        table([*header, "Luma PSNR", "Command, fps", "Peak MB"], rows)


def enlarged(folder: Path, width: int, height: int, grain: float) -> Path:
    def frames() -> Iterator[list[np.ndarray]]:
        rng = np.random.default_rng(0)
        for luma, *_ in clips.read_planes(SHARED / "video" / "bikes.mp4"):
            large = cv2.resize(luma, (width, height), interpolation=cv2.INTER_CUBIC)
            yield [clips.aged(large, rng, grain) if grain else large]

    return clips.write_clip(folder / f"{height}-{grain}.mp4", frames(), lossless=False)


def _row(source: Path, grain: float) -> list[object]:
    film, result = Film(source), source.with_name("result.mp4")
    started = time.perf_counter()
    count = colorize_video(source, result, force=True).frames
    ours = count / (time.perf_counter() - started)
    plain, peer = count / _transcode(film, source.with_name("plain.mp4")), 1 / _zhang(source)
    psnr = clips.luma_psnr(result, source)
    whole, peak = cold([*RETINT, "colorize", source, "-o", result, "--force"], repeats=1)
    name = f"{film.width} × {film.height}" + (", grain" if grain else "")
    return [name, ours, plain, ours / plain, peer, ours / peer, psnr, count / whole, round(peak)]


def _transcode(film: Film, target: Path) -> float:
    """Seconds to decode the film and encode it with Retint's settings."""
    started = time.perf_counter()
    with av.open(film.path) as source, av.open(target, "w") as container:
        source.streams.video[0].thread_type = "AUTO"
        stream = Encoding.choose(film, H264).add_stream(container, film.time_base)
        for frame in source.decode(video=0):
            frame.pict_type = av.video.frame.PictureType.NONE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return time.perf_counter() - started


def _zhang(source: Path) -> float:
    """Seconds for one frame by its makers' code, with random weights and no video coding."""
    color, frame = zhang2016.pipeline(), read_frame(source)
    return seconds(lambda: color(frame), repeats=3)
