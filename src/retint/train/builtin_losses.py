"""What the built-in design learns beside its mean color: boldness, odds and following hints."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from retint.methods.builtin import spread
from retint.train.surfaces import level

# Sets of hints for each picture, and the range of their size. A few hints say little about the
# descriptors, so those trials are repeated.
HINT_TRIALS = ((3, (1, 5)), (3, (5, 25)), (1, (30, 130)))
SCORED_CELLS = 512
STROKE_SHARE = 0.2
THING_SEEDS = 24
# Directions in the ab plane.
SKIN, BROWN, GREEN, BLUE = (0.66, 0.75), (0.45, 0.89), (-0.92, 0.4), (0.0, -1.0)
TINT = 3.0
# The a* between which any skin is plausible.
SALLOW, RUDDY = 7.0, 21.0
# A picture comes to count as one of people between this share of them and twice as much.
PEOPLED = 0.1
# The edges learn from this many pictures of a batch, spoiled by blotches of this many ab units.
SPOILED_PICTURES, BLOTCH_STRENGTH = 12, 7.0


def log_error(chroma: Tensor, truth: Tensor) -> Tensor:
    """Mean over pictures of the log squared error: each counts in decibels, dull or vivid."""
    return ((chroma - truth).square().flatten(1).mean(1) + 2).log().mean()


def colorfulness(chroma: Tensor) -> Tensor:
    """Hasler and Süsstrunk's measure of each picture, on opponent axes linearized about gray."""
    a, b = chroma.flatten(2).unbind(1)
    opponents = torch.stack([2.3 * a + 0.7 * b, 0.6 * a + 2.0 * b], dim=1).abs()
    measure: Tensor = (opponents.var(2).sum(1) + 1).sqrt() + 0.3 * opponents.mean(2).norm(dim=1)
    return measure


def boldness_loss(bold: Tensor, truth: Tensor) -> Tensor:
    """Stay near the truth, but be as saturated as it is.

    Where several hues are plausible this commits to the likeliest.
    """
    return log_error(bold, truth) + functional.l1_loss(_strength(bold), _strength(truth)) / 12


def dullness_loss(bold: Tensor, truth: Tensor, skin: Tensor) -> Tensor:
    """How far a whole picture falls short of the truth's colorfulness.

    Skin is the cheapest place to add color, so it earns nothing. Red is the next cheapest, so a
    want of green or blue is counted by itself.
    """
    credited = torch.lerp(bold, bold.detach(), (2 * skin).clamp(max=1))
    dullness = (colorfulness(truth) - colorfulness(credited)).relu().mean()
    green, blue = (_want_of(hue, credited, truth) for hue in (GREEN, BLUE))
    return dullness / 16 + green / 22 + blue / 12


def wash_loss(chroma: Tensor, truth: Tensor, skin: Tensor, people: Tensor) -> Tensor:
    """Brown beyond the truth's, off skin: most of all in a brown picture of people, and on them.

    Brown is the safest guess for nearly anything, so a picture of unsure things would be all brown.
    """
    strength = _strength(chroma)
    # Only the strength may answer, or the wash would turn pink or olive.
    hue = (chroma / strength).detach()
    brown = (1 - 2 * skin).relu() * ((_along(BROWN, hue) - 0.7) / 0.2).clamp(0, 1)
    share = (brown * (strength.detach() / 6).tanh()).mean((1, 2, 3), keepdim=True)
    excess = (strength - (truth * hue).sum(1, keepdim=True)).relu()
    peopled = (people.mean((1, 2, 3), keepdim=True) / PEOPLED - 1).clamp(0, 1)
    return ((share * (0.02 + 0.16 * peopled) + 0.07 * people) * brown * excess).mean()


def skin_loss(chroma: Tensor, truth: Tensor, skin: Tensor) -> Tensor:
    """The error on skin, with chroma and hue weighed as in CIE94.

    The cells around skin count a little, or doubtful edges would always be given skin's color.
    """
    ours, theirs = _strength(chroma), _strength(truth)
    strength, of_chroma = (ours + theirs) / 2, (ours - theirs).square()
    of_hue = (chroma - truth).square().sum(1, keepdim=True) - of_chroma
    squares = of_chroma / (1 + 0.045 * strength) ** 2 + of_hue / (1 + 0.015 * strength) ** 2
    weights = torch.lerp(skin, functional.max_pool2d(skin, 3, 1, 1), 0.25)
    return _mean_on(weights, (squares + 1.5).sqrt()) / 6


def ashen_loss(chroma: Tensor, gray: Tensor, skin: Tensor) -> Tensor:
    """Skin that is grayer than living skin of that lightness.

    Photos do not rule it out: JPEG blurs the color of a small face, and noise drowns a dark one's.
    """
    least = (4 + 33 * gray).clamp(max=15)
    return _mean_on(skin, (least - _along(SKIN, chroma)).relu()) / 8


def stain_loss(chroma: Tensor, truth: Tensor, skin: Tensor) -> Tensor:
    """Skin that is far too red or green, as from the garment or the wall beside it.

    The error is squared, so that what may be either a limb or a sleeve gets no strong color.
    """
    a, true_a = chroma[:, :1], truth[:, :1]
    stain = (a - true_a.clamp(min=RUDDY)).relu() + (true_a.clamp(max=SALLOW) - a).relu()
    return _mean_on(skin, stain.square()) / 12


def blotch_loss(chroma: Tensor, truth: Tensor) -> Tensor:
    """Changes of color where the truth has none: blotches, and color that bleeds past an edge."""
    losses = []
    for axis in (2, 3):
        ours, theirs = ((c.diff(dim=axis).square().sum(1) + 0.01).sqrt() for c in (chroma, truth))
        losses.append((ours * (-theirs / 3).exp()).mean())
    return torch.stack(losses).mean()


def edge_loss(edges: Tensor, truth: Tensor, skin: Tensor) -> Tensor:
    """The error left when true color, made to bleed and blotch, is leveled between `edges`."""
    edges, truth, skin = (maps[:SPOILED_PICTURES] for maps in (edges, truth, skin))
    count, _, side, _ = truth.shape
    ticks = torch.arange(side)
    blur = (-(((ticks[:, None] - ticks) / (1 + 1.2 * torch.rand(()))) ** 2) / 2).softmax(1)
    spots = torch.randn(count, 2, *[_log_uniform(5, 14)] * 2)
    blotches = BLOTCH_STRENGTH * functional.interpolate(spots, side, mode="bicubic")
    error = level(blur @ truth @ blur.T + blotches, edges) - truth
    distance = (error.square().sum(1, keepdim=True) + 4).sqrt()
    return distance.mean() + 0.5 * _mean_on(skin, distance)


def mixture_loss(mixture: Tensor, truth: Tensor) -> Tensor:
    """Negative log likelihood of the true chroma."""
    log_weights, a, b, deviations = mixture.chunk(4, dim=1)
    true_a, true_b = functional.avg_pool2d(truth, 2).chunk(2, dim=1)
    distances = ((a - true_a).square() + (b - true_b).square()) / (2 * deviations.square())
    return -(log_weights - distances - 2 * deviations.log()).logsumexp(1).mean()


def hint_loss(mean: Tensor, descriptors: Tensor, truth: Tensor) -> Tensor:
    """The error left after true-color hints, in each of `HINT_TRIALS`."""
    count = len(mean)
    trials = [(sets, _log_uniform(*hints)) for sets, hints in HINT_TRIALS]
    places = [_hint_places(count * sets, hints).reshape(count, -1, 2) for sets, hints in trials]
    places.append(torch.rand(count, SCORED_CELLS, 2) * 2 - 1)
    maps = torch.cat([truth - mean, descriptors[:, : spread.THING.start]], dim=1)
    grid = torch.cat(places, dim=1)[:, None]
    sampled = functional.grid_sample(maps, grid, "bilinear", "border", False)
    sizes = [part.shape[1] for part in places]
    *hinted, cells = torch.split(sampled.movedim(1, -1).contiguous(), sizes, dim=2)
    errors = [
        _error_after(points.reshape(count, sets, hints, -1), cells)
        for points, (sets, hints) in zip(hinted, trials, strict=True)
    ]
    return torch.stack(errors).mean()


def _error_after(hinted: Tensor, cells: Tensor) -> Tensor:
    """Points are (pictures, sets, N, C): the mean's error, then the descriptor."""
    (surprise, hinted), (error, cells) = (part.tensor_split([2], -1) for part in (hinted, cells))
    trust, identity = torch.ones_like(surprise[..., :1]), torch.eye(hinted.shape[2])
    cast = spread.light_change(hinted, surprise, trust)
    remainder = surprise - hinted[..., spread.CAST_GAIN] * cast
    weights = spread.fit(hinted, remainder, trust, identity, torch.linalg.solve)
    change = cells[..., spread.CAST_GAIN] * cast + spread.regress(cells, hinted, weights)
    return log_error(change.flatten(0, 1), error.expand_as(change).flatten(0, 1))


def thing_loss(descriptors: Tensor, truth: Tensor) -> Tensor:
    """Tell which cells share the color of a cell that stands out from its picture.

    Such a color marks the outline of a thing for free, and cannot be a cast of the light.
    """
    chosen = torch.randperm(truth.shape[2] * truth.shape[3])[: 2 * SCORED_CELLS]
    cells, colors = (maps.flatten(2)[..., chosen].mT for maps in (descriptors, truth))
    contrast = (colors - colors.median(dim=1, keepdim=True).values).norm(dim=2)
    standing_out = (contrast / 25).clamp(0.01, 1) ** 3
    seeds = torch.arange(len(truth))[:, None], torch.multinomial(standing_out, THING_SEEDS, True)
    apart = torch.cdist(colors, colors[seeds]) / contrast[seeds][:, None].clamp(min=5)
    errors = functional.binary_cross_entropy_with_logits(
        spread.same_thing(cells, cells[seeds]), (3 - 5 * apart).clamp(0, 1), reduction="none"
    )
    return torch.mean(errors.mean(1) * standing_out[seeds])


def _mean_on(skin: Tensor, values: Tensor) -> Tensor:
    """The mean of each picture's mean, so that small faces and hands count nearly like large."""
    return ((skin * values).sum((1, 2, 3)) / (skin.sum((1, 2, 3)) + 40)).mean()


def _strength(chroma: Tensor) -> Tensor:
    """The length of each chroma (N, 1, H, W), rounded off near gray so that it has a slope."""
    return (chroma.square().sum(1, keepdim=True) + 1).sqrt()


def _along(hue: tuple[float, float], chroma: Tensor) -> Tensor:
    return hue[0] * chroma[:, :1] + hue[1] * chroma[:, 1:]


def _want_of(hue: tuple[float, float], chroma: Tensor, truth: Tensor) -> Tensor:
    """How far `chroma` falls short of the truth's amount of `hue`, in the cells that have it.

    If any cell could make up the want, plain backdrops would bloom with that hue.
    """
    has_hue = (_along(hue, truth) / TINT - 0.5).clamp(0, 1)
    credited = torch.lerp(chroma.detach(), chroma, has_hue)
    return (_amount(hue, truth) - _amount(hue, credited)).relu().mean()


def _amount(hue: tuple[float, float], chroma: Tensor) -> Tensor:
    """The root mean square of each picture's chroma toward `hue`, beyond a mere tint."""
    return ((_along(hue, chroma) - TINT).relu().square().mean((1, 2, 3)) + 1).sqrt()


def _log_uniform(least: int, most: int) -> int:
    return round(least * math.pow(most / least, torch.rand(()).item()))


def _hint_places(count: int, hints: int) -> Tensor:
    """Places (count, hints, 2) in -1..1, Gaussian about the center."""
    points = 0.55 * torch.randn(count, hints, 2)
    stroke, step = torch.arange(hints) // 5, torch.arange(hints)[:, None] % 5
    strokes = points[:, stroke] + 0.03 * step * torch.randn(count, hints, 2)[:, stroke]
    return torch.where(torch.rand(count, 1, 1) < STROKE_SHARE, strokes, points).clamp(-1, 1)
