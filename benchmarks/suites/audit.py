"""Proof of the audit by simulation, and the published study analyzed again.

`python -m benchmarks.suites.audit PART...` runs only those parts.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.measure import SHARED, table
from retint.audit import analyze, audit
from retint.audit.data.score_tables import read_scores
from retint.audit.stats.design import Design
from retint.audit.stats.gaps import find_gaps
from retint.audit.stats.mixed import fit
from retint.blas import one_blas_thread
from retint.color.gamut import lab_to_rgb
from retint.color.lab import rgb_to_lab

FACES, STUDY = SHARED / "faces", SHARED / "study"
RACE_BY_MODEL = [("Race",), ("Model",), ("Race", "Model")]
SHUFFLES, KEPT_ON_DARK_SKIN = 100, 0.7


def shuffled() -> None:
    """Race labels dealt at random to the study's faces, so that every alarm is false."""
    scores, rng = read_scores([STUDY]), np.random.default_rng(0)
    rows, scores.labels = scores.tested, ["Race"]
    faces = rows.groupby("File")["Race"].first()
    tests, findings = [], []
    with one_blas_thread():
        for _ in range(SHUFFLES):
            rows["Race"] = rows["File"].map(pd.Series(rng.permutation(faces), faces.index))
            design = Design(rows, RACE_BY_MODEL)
            fits = [fit(design, rows[name].to_numpy()) for name in scores.metric_names]
            tests += [fitted.test(term) for fitted in fits for term in RACE_BY_MODEL[::2]]
            findings.append((find_gaps(scores).query("primary")["p_corrected"] < 0.05).any())
    alarms = (pd.DataFrame(tests).set_index("term")[["p", "p_gg"]] < 0.05).groupby("term").mean()
    shares = [
        ("Race", alarms.loc["Race", "p_gg"]),
        ("Race:Model", alarms.loc["Race:Model", "p_gg"]),
        ("Race:Model, if sphericity were assumed", alarms.loc["Race:Model", "p"]),
        ("Shuffles with any gap in the findings", np.mean(findings)),
    ]
    table([f"{SHUFFLES} shuffles", "False alarms"], [(name, f"{s:.1%}") for name, s in shares])


def planted() -> None:
    """Two tools add a random cast to the truth. One also desaturates the darkest third's skin."""
    y, x = np.ogrid[:448, :448]
    mask, rng = ((x - 224) / 46) ** 2 + ((y - 224) / 15) ** 2 <= 1, np.random.default_rng(0)
    originals = {
        p.relative_to(FACES): np.asarray(Image.open(p)) for p in sorted(FACES.rglob("*.jpg"))
    }
    lightness = {name: rgb_to_lab(rgb[mask])[:, 0].mean() for name, rgb in originals.items()}
    dark = np.quantile(list(lightness.values()), 1 / 3)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for part in ("masks", "fair", "biased"):
            (folder / part / "val").mkdir(parents=True)
        for name, rgb in originals.items():
            Image.fromarray(mask).save((folder / "masks" / name).with_suffix(".png"))
            for tool in ("fair", "biased"):
                lab = rgb_to_lab(rgb)
                if tool == "biased" and lightness[name] < dark:
                    lab[mask, 1:] *= KEPT_ON_DARK_SKIN
                lab[..., 1:] += rng.normal(0, 2, 2)
                Image.fromarray(lab_to_rgb(lab, np.uint8)).save(
                    folder / tool / name, quality=98, subsampling=0
                )
        tools = {tool: folder / tool for tool in ("fair", "biased")}
        result = audit(FACES, folder / "out", results=tools, masks=folder / "masks")
    gaps = result.gaps.query("group == 'dark' and metric == 'Skin chroma ratio'").set_index("Model")
    counts = result.gaps.query("primary and p_corrected < 0.05")["Model"].value_counts()
    table(
        ["Tool", "Darkest third's gap in chroma ratio", "Significant gaps"],
        [
            (
                tool,
                "{gap:+.3f} ({low:+.3f} to {high:+.3f})".format(**gaps.loc[tool]),
                counts.get(tool, 0),
            )
            for tool in tools
        ],
    )
    print(f"\nPlanted: {KEPT_ON_DARK_SKIN - 1:+.1f}.")


def reanalysis() -> None:
    """Reinhard was given each original as its reference, so a PSNR over 40 marks a gray one."""
    everything = pd.read_parquet(STUDY / "scores.parquet")
    leaked = everything["Model"] == "2001 Reinhard"
    face = [everything["Dataset"], everything["Number"]]
    monochrome = (leaked & (everything["PSNR"] > 40)).groupby(face).transform("any")
    cleaned = everything[~leaked & ~monochrome]
    results = [analyze(rows, formula="Race*Model") for rows in (everything, cleaned)]

    def cell(tests: pd.DataFrame) -> str:
        counts = (tests[["p_holm", "p_corrected"]] < 0.05).sum().tolist()
        return f"{counts[1]} ({counts[0]}); {tests['variance_share'].median():.2%}"

    table(
        [
            "Term",
            "All scores",
            f"Without Reinhard and {(monochrome & leaked).sum()} monochrome faces",
        ],
        [
            (term, *(cell(result.tests[result.tests["term"] == term]) for result in results))
            for term in ("Race", "Model", "Race:Model")
        ],
    )
    races = results[1].effects.query("metric == 'PSNR' and term == 'Race'").to_dict("records")
    form = "{estimate:+.2f} ({low:+.2f} to {high:+.2f})"
    table(
        ["Race", "PSNR against the mean, dB"], [(row["level"], form.format(**row)) for row in races]
    )
    pair = results[0].covariances.query("metric == 'NIQE' and other == 'MUSIQ'")
    table(["NIQE and MUSIQ", "Correlation"], pair[["level", "correlation"]].to_numpy())


PARTS = {part.__name__: part for part in (shuffled, planted, reanalysis)}


def run() -> None:
    if not SHARED.is_dir():
        print("This suite needs the shared faces and study.")
        return
    for part in PARTS.values():
        part()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        PARTS[name]()
