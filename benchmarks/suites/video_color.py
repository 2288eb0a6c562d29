"""How steady and how true film is colored, measured on the decoded H.264 of clips made gray."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks import clips
from benchmarks.measure import SHARED, table
from retint.media.video_read import Film
from retint.video.api import colorize_video

CUTS = {"carphone.mp4": [], "signer.mkv": [], "bikes.mp4": [30, 76, 137, 187, 242]}


def run() -> None:
    header = ["Clip", "Warp error", "Ratio", "Colorfulness", "PSNR", "CDC × 1000"]
    print("\nEach pair is Retint's result, then that of --per-frame.")
    with tempfile.TemporaryDirectory() as folder:
        rows = (row for name in CUTS for row in _rows(name, Path(folder)))
        table([*header, "With a true frame", "Luma PSNR"], rows)


def _rows(name: str, folder: Path) -> Iterator[list[object]]:
    source, cuts = SHARED / "video" / name, CUTS[name]
    film, links = Film(source), clips.correspondences(clips.read_rgb(source))
    form = {"rate": film.rate, "full_range": film.signal.full_range}
    for grainy in (False, True):
        rng, frames = np.random.default_rng(0), list(clips.read_planes(source))
        frames = [[clips.aged(luma, rng) if grainy else luma, *rest] for luma, *rest in frames]
        truth = clips.read_rgb(clips.write_clip(folder / "truth.mkv", frames, **form))
        gray = clips.write_clip(folder / "gray.mkv", (frame[:1] for frame in frames), **form)
        ends = [0, *cuts, len(truth)]
        middles = [truth[(first + stop) // 2] for first, stop in pairwise(ends)]

        def colored(gray: Path = gray, **options: object) -> list[np.ndarray]:
            report = colorize_video(gray, folder / "color.mkv", force=True, **options)
            return clips.read_rgb(report.written[0])

        guided = clips.mean_psnr(colored(reference=middles), truth)
        both = [colored(per_frame=True), colored()][::-1]
        warps = [clips.warp_error(frames, links, cuts) for frames in both]
        psnrs = [clips.mean_psnr(frames, truth) for frames in both]
        yield [
            source.stem + (", grain" if grainy else ""),
            _pair(warps),
            f"{warps[0] / warps[1]:.2f}",
            _pair([clips.mean_colorfulness(frames) for frames in both], 1),
            _pair(psnrs),
            _pair([1000 * clips.cdc(frames) for frames in both], 1),
            f"{guided - psnrs[0]:+.1f} dB",
            f"{clips.luma_psnr(folder / 'color.mkv', gray):.1f}",
        ]


def _pair(values: list[float], digits: int = 2) -> str:
    return " / ".join(f"{value:.{digits}f}" for value in values)
