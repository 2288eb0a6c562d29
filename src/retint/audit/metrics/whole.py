"""Metrics of the whole picture. Each takes the result and then the original."""

from collections.abc import Callable

import cv2
import numpy as np

from retint.audit.metrics.ciede2000 import ciede2000
from retint.audit.metrics.picture import Picture, ssim_window
from retint.color.difference import colorfulness, psnr
from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.compiled import vectorized

Measure = Callable[[Picture, Picture], float]
REGIONS = 8
# Added to every bin's share, so that a color that the result lacks has a finite cost.
EMPTY_BIN = 1e-6
_MARGIN = 5


def mae(result: Picture, truth: Picture) -> float:
    return float(cv2.norm(result.rgb, truth.rgb, cv2.NORM_L1) / truth.rgb.size)


def mse(result: Picture, truth: Picture) -> float:
    return float(cv2.norm(result.rgb, truth.rgb, cv2.NORM_L2SQR) / truth.rgb.size)


def ssim(result: Picture, truth: Picture) -> float:
    """Wang et al. 2004 with their Gaussian window, averaged over R, G and B."""
    if min(truth.rgb.shape[:2]) <= 2 * _MARGIN:
        return float("nan")
    x, y = result.values, truth.values
    # The covariance and the sum of the variances follow from these two.
    product, gap = x * y, x - y
    gap *= gap
    maps = result.local_mean, truth.local_mean, ssim_window(product), ssim_window(gap)
    return float(_mean_similarity(*(values.reshape(len(x), -1) for values in maps)))


@vectorized
def _mean_similarity(x: Floats, y: Floats, product: Floats, gap: Floats) -> float:
    c1, c2, two = np.float32((0.01 * 255) ** 2), np.float32((0.03 * 255) ** 2), np.float32(2)
    rows, count = len(x) - 2 * _MARGIN, x.shape[1] - 6 * _MARGIN
    total = 0.0
    for row in range(_MARGIN, _MARGIN + rows):
        xs, ys = x[row, 3 * _MARGIN :], y[row, 3 * _MARGIN :]
        products, gaps = product[row, 3 * _MARGIN :], gap[row, 3 * _MARGIN :]
        line = np.float32(0)
        for i in range(count):
            both, apart = xs[i] * ys[i], (xs[i] - ys[i]) * (xs[i] - ys[i])
            light, detail = two * both + c1, two * (products[i] - both) + c2
            line += light * detail / ((light + apart) * (detail + gaps[i] - apart))
        total += float(line)
    return float(total / (rows * count))


def chroma_kl(result: Picture, truth: Picture) -> float:
    """KL(original ‖ result) of the a*b* histograms, in nats."""
    p, q = (picture.chroma_bins[..., 0].astype(float) + EMPTY_BIN for picture in (truth, result))
    return float((p * np.log(p / q)).sum() / p.sum())


def chroma_emd(result: Picture, truth: Picture) -> float:
    """The earth mover's distance between the a*b* histograms, in ab units."""
    one, other = (p.chroma_bins[p.chroma_bins[..., 0] > 0] for p in (result, truth))
    return float(cv2.EMD(one, other, cv2.DIST_L2)[0])


def regional_shift(result: Picture, truth: Picture) -> float:
    """The mean distance between the mean a*b* of each region of an 8 × 8 grid."""
    shift = resize(result.lab, (REGIONS, REGIONS)) - resize(truth.lab, (REGIONS, REGIONS))
    return float(np.hypot(shift[..., 1], shift[..., 2]).mean())


MEASURES: dict[str, Measure] = {
    "MAE": mae,
    "MSE": mse,
    "PSNR": lambda result, truth: psnr(result.values, truth.values),
    "SSIM": ssim,
    "CIEDE2000": lambda result, truth: float(ciede2000(result.lab, truth.lab).mean()),
    "Colorfulness": lambda result, truth: colorfulness(result.values),
    "Chroma KL": chroma_kl,
    "Chroma EMD": chroma_emd,
    "Regional shift": regional_shift,
}
