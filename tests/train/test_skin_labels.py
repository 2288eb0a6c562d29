import numpy as np
import torch

from retint.methods.builtin.encoder import FEATURES
from retint.methods.builtin.heads import HEADS, OTHER
from retint.train.skin_labels import likely_skin, skin_and_people

TAN, RUDDY, RED, BLUE = (12, 22), (26, 10), (55, 35), (0, -30)
FACE, LIMB = (..., slice(2, 14), slice(2, 14)), (..., slice(30, 36), slice(30, 36))


def limb_label(*, face, limb, seen_on_limb=0.1):
    """How far a patch is marked, in a blue picture with one face that the head is sure of."""
    seen = torch.full((1, 1, 48, 48), 0.001)
    truth = torch.tensor(BLUE).float().view(1, 2, 1, 1).repeat(1, 1, 48, 48)
    for part, color, probability in ((FACE, face, 0.98), (LIMB, limb, seen_on_limb)):
        truth[part], seen[part] = torch.tensor(color).view(2, 1, 1), probability
    return likely_skin(seen, truth)[0, 0, 33, 33].item()


def test_a_batch_is_read_as_each_picture_would_be():
    tokens = torch.randn(3, 1 + 5 * 5, FEATURES, generator=torch.manual_seed(0))
    skin, people = skin_and_people(tokens, HEADS)
    features = tokens[2, 1:].view(5, 5, -1).numpy()
    assert np.allclose(skin[2, 0], HEADS.skin(features), atol=1e-4)
    assert np.allclose(people[2, 0, 0, -1], 1 - HEADS.people(features)[0, -1, OTHER], atol=1e-4)


def test_a_doubtful_limb_is_skin_if_it_has_the_color_of_the_face():
    assert limb_label(face=TAN, limb=TAN) > 0.75
    assert limb_label(face=RUDDY, limb=RUDDY) > 0.75
    assert limb_label(face=TAN, limb=RUDDY) < 0.1
    assert limb_label(face=TAN, limb=BLUE) < 0.1


def test_color_alone_makes_no_skin():
    assert limb_label(face=TAN, limb=TAN, seen_on_limb=0.002) < 0.25


def test_sure_skin_stays_skin_under_any_light():
    assert limb_label(face=TAN, limb=BLUE, seen_on_limb=0.98) > 0.9


def test_the_fringe_of_a_red_garment_is_no_skin():
    seen, truth = torch.full((1, 1, 48, 48), 0.1), torch.zeros(1, 2, 48, 48)
    seen[FACE], truth[FACE] = 0.98, torch.tensor(TAN).view(2, 1, 1)
    truth[..., 29:, :] = torch.tensor(TAN).view(2, 1, 1)
    truth[..., 30:, :] = torch.tensor(RED).view(2, 1, 1)
    assert likely_skin(seen, truth)[..., 29, :].max() < 0.11


def test_pictures_without_any_skin_or_anything_else_get_finite_labels():
    for seen in (torch.zeros(2, 1, 8, 8), torch.ones(2, 1, 8, 8)):
        assert torch.allclose(likely_skin(seen, torch.zeros(2, 2, 8, 8)), seen, atol=0.01)
