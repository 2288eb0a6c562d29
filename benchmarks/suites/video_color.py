"""How steady and how true film is colored, measured on the decoded H.264 of clips made gray."""

import tempfile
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
        rows = (_row(name, grainy, Path(folder)) for name in CUTS for grainy in (False, True))
        table([*header, "With a true frame", "Luma PSNR"], rows)


def _row(name: str, grainy: bool, folder: Path) -> list[object]:
    source, cuts, rng = SHARED / "video" / name, CUTS[name], np.random.default_rng(0)
    film, links = Film(source), clips.correspondences(clips.read_rgb(source))
    form = {"rate": film.rate, "full_range": film.signal.full_range}
    planes = [
        [clips.aged(y, rng) if grainy else y, *rest] for y, *rest in clips.read_planes(source)
    ]
    truth = clips.read_rgb(clips.write_clip(folder / "truth.mkv", planes, **form))
    gray = clips.write_clip(folder / "gray.mkv", (frame[:1] for frame in planes), **form)
    middles = [truth[(first + stop) // 2] for first, stop in pairwise([0, *cuts, len(truth)])]

    def colored(name: str, **options: object) -> list[np.ndarray]:
        return clips.read_rgb(colorize_video(gray, folder / name, force=True, **options).written[0])

    guided = clips.mean_psnr(colored("guided.mkv", reference=middles), truth)
    both = colored("steady.mkv"), colored("single.mkv", per_frame=True)
    warps = [clips.warp_error(frames, links, cuts) for frames in both]
    psnrs = [clips.mean_psnr(frames, truth) for frames in both]
    return [
        source.stem + (", grain" if grainy else ""),
        _pair(warps),
        f"{warps[0] / warps[1]:.2f}",
        _pair([clips.mean_colorfulness(frames) for frames in both], 1),
        _pair(psnrs),
        _pair([1000 * clips.cdc(frames) for frames in both], 1),
        f"{guided - psnrs[0]:+.1f} dB",
        f"{clips.luma_psnr(folder / 'steady.mkv', gray):.1f}",
    ]


def _pair(values: list[float], digits: int = 2) -> str:
    return " / ".join(f"{value:.{digits}f}" for value in values)
