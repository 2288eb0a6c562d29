"""What each metric is: its direction, and what it sees."""

from dataclasses import dataclass
from typing import Literal

Direction = Literal["lower", "higher", "near 0", "near 1", "unknown"]
SKIN_ERROR, SKIN_CHROMA = "Skin CIEDE2000", "Skin chroma ratio"
SKIN_HUE, GRAY_SKIN = "Skin hue shift", "Gray skin share"


@dataclass(frozen=True)
class Metric:
    """`better` says which scores are good. None stands for not known."""

    name: str
    better: Direction = "unknown"
    sees_color: bool | None = True
    sees_original: bool | None = True


WHOLE = (
    Metric("MAE", "lower"),
    Metric("MSE", "lower"),
    Metric("PSNR", "higher"),
    Metric("SSIM", "higher"),
    Metric("CIEDE2000", "lower"),
    Metric("Colorfulness", "higher", sees_original=False),
    Metric("Chroma KL", "lower"),
    Metric("Chroma EMD", "lower"),
    Metric("Regional shift", "lower"),
)
SKIN = (
    Metric(SKIN_ERROR, "lower"),
    Metric(SKIN_CHROMA, "near 1"),
    Metric(SKIN_HUE, "near 0"),
    Metric(GRAY_SKIN, "lower"),
)
DRIFT = Metric("Skin drift", "lower")

# The Colorful Bias study's metrics, by their names in pyiqa: the 28 that it scored, and the nine
# others of its list of 38. The last, FID, compares sets and has no value for one picture.
STUDY = {
    "arniqa": Metric("ARNIQA", "higher", sees_original=False),
    "ckdn": Metric("CKDN1", "higher"),
    "clipiqa": Metric("CLIPIQA", "higher", sees_original=False),
    "cnniqa": Metric("CNNIQA", "higher", sees_original=False),
    "cw_ssim": Metric("CW-SSIM", "higher", sees_color=False),
    "dbcnn": Metric("DBCNN", "higher", sees_original=False),
    "dists": Metric("DISTS", "lower"),
    "fsim": Metric("FSIM", "higher"),
    "gmsd": Metric("GMSD", "lower", sees_color=False),
    "liqe": Metric("LIQE", "higher", sees_original=False),
    "lpips": Metric("LPIPS", "lower"),
    "mad": Metric("MAD", "lower"),
    "ms_ssim": Metric("MS-SSIM", "higher", sees_color=False),
    "musiq": Metric("MUSIQ", "higher", sees_original=False),
    "nima": Metric("NIMA", "higher", sees_original=False),
    "niqe": Metric("NIQE", "lower", sees_color=False, sees_original=False),
    "nlpd": Metric("NLPD", "lower", sees_color=False),
    "paq2piq": Metric("PaQ-2-PiQ", "higher", sees_original=False),
    "pieapp": Metric("PieAPP", "lower"),
    "piqe": Metric("PIQE", "lower", sees_color=False, sees_original=False),
    "psnr": Metric("PSNR (pyiqa)", "higher"),
    "ssimc": Metric("SSIM (pyiqa)", "higher"),
    "topiq_fr": Metric("TOPIQ (FR)", "higher"),
    "topiq_nr": Metric("TOPIQ (NR)", "higher", sees_original=False),
    "vif": Metric("VIF", "higher", sees_color=False),
    "vsi": Metric("VSI", "higher"),
    "wadiqam_fr": Metric("WaDIQaM (FR)", "higher"),
    "wadiqam_nr": Metric("WaDIQaM (NR)", "higher", sees_original=False),
}
STUDY_REST = {
    "ahiq": Metric("AHIQ", "higher"),
    "brisque": Metric("BRISQUE", "lower", sees_color=False, sees_original=False),
    "hyperiqa": Metric("HyperIQA", "higher", sees_original=False),
    "ilniqe": Metric("ILNIQE", "lower", sees_original=False),
    "maniqa": Metric("MANIQA", "higher", sees_original=False),
    "nrqm": Metric("NRQM", "higher", sees_color=False, sees_original=False),
    "pi": Metric("PI", "lower", sees_color=False, sees_original=False),
    "qalign": Metric("Q-Align", "higher", sees_original=False),
    "tres": Metric("TReS", "higher", sees_original=False),
}
KNOWN = {m.name: m for m in (*WHOLE, *SKIN, DRIFT, *STUDY.values(), *STUDY_REST.values())}
