"""Film, beside a plain transcode and Zhang 2016 frame by frame."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av

from benchmarks import clips, zhang2016
from benchmarks.measure import colorize_cold, seconds, timed
from benchmarks.timings import API, COMMAND, Row
from retint.media.video_encode import Encoding
from retint.media.video_formats import H264
from retint.media.video_read import Film
from retint.methods.builtin.method import BUILTIN
from retint.video.api import colorize_video, read_frame

# Width, height and grain, and whether the command is timed too.
CASES = [(720, 576, 3, True), (1920, 1080, 0, True), (1920, 1080, 3, False)]
FLOOR = "Transcoding"


def rows(folder: Path) -> Iterator[Row]:
    BUILTIN.load()
    peer = zhang2016.pipeline()
    for width, height, grain, from_cold in CASES:
        source = clips.enlarged(folder / "clip.mp4", width, height, grain)
        work, size = "Ten seconds" + (" with grain" if grain else ""), f"{width} × {height}"
        spent, report = timed(partial(colorize_video, source, force=True))
        frames, psnr = report.frames, clips.luma_psnr(report.written[0], source)
        row = Row(work, API, size, spent, note=f"{frames / spent:.0f} fps, {psnr:.1f} dB")
        yield row.beside(FLOOR, plain := transcode(source))
        yield row.beside("Zhang 2016", frames * seconds(partial(peer, read_frame(source)), 3))
        if from_cold:
            yield Row(work, COMMAND, size, *colorize_cold(source)).beside(FLOOR, plain)
    yield from long_shots(folder, [(128, 72, 6), (128, 72, 60)])


def long_shots(folder: Path, cases: list[tuple[int, int, int]]) -> Iterator[Row]:
    """Each case is a width, a height and seconds."""
    for width, height, length in cases:
        source = clips.long_shot(folder / "shot.mp4", width, height, length)
        size = f"{width} × {height}, {length} s"
        yield Row("One long shot", COMMAND, size, *colorize_cold(source))


def transcode(source: Path) -> float:
    """The seconds to decode the film and encode it with Retint's settings."""
    film = Film(source)

    def work() -> None:
        with av.open(source) as original, av.open(source.with_stem("plain"), "w") as container:
            original.streams.video[0].thread_type = "AUTO"
            stream = Encoding.choose(film, H264).add_stream(container, film.time_base)
            for frame in original.decode(video=0):
                frame.pict_type = av.video.frame.PictureType.NONE
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))

    return timed(work)[0]
