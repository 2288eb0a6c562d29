import numpy as np
import torch
from skimage.color import deltaE_ciede94

from retint.train.builtin_losses import (
    ashen_loss,
    dullness_loss,
    edge_loss,
    skin_loss,
    stain_loss,
    wash_loss,
)

ALL_SKIN, NO_SKIN = torch.ones(1, 1, 16, 16), torch.zeros(1, 1, 16, 16)
TAN, RED, BLUE = (14, 18), (30, 10), (0, -30)


def flat(a, b):
    return torch.tensor([a, b]).float().view(1, 2, 1, 1).repeat(1, 1, 16, 16)


def halves(upper, lower):
    return torch.cat([flat(*upper)[..., :8, :], flat(*lower)[..., 8:, :]], dim=2)


def test_errors_on_skin_rank_as_in_cie94():
    # The second and third are equally far in the ab plane: one in chroma, one in hue.
    truth, guesses = (15, 20), [(15, 20), (19.8, 26.4), (21.4, 15.2), (0, 0), (-15, 20)]
    ours = [skin_loss(flat(*guess), flat(*truth), ALL_SKIN).item() for guess in guesses]
    theirs = [deltaE_ciede94(np.array([60, *truth]), np.array([60, *guess])) for guess in guesses]
    assert np.array_equal(np.argsort(ours), np.argsort(theirs))


def test_gray_skin_costs_and_dark_skin_may_have_less_chroma():
    dark, light = 0.15 * ALL_SKIN, 0.7 * ALL_SKIN
    assert ashen_loss(flat(7, 7), dark, ALL_SKIN) == ashen_loss(flat(*TAN), light, ALL_SKIN) == 0
    assert ashen_loss(flat(0, 0), light, ALL_SKIN) > ashen_loss(flat(7, 7), light, ALL_SKIN) > 0
    assert ashen_loss(flat(0, 0), light, NO_SKIN) == 0


def wash(chroma, truth, skin=NO_SKIN, people=ALL_SKIN):
    return wash_loss(chroma, truth, skin, people)


def test_a_false_brown_costs_most_as_a_wash_over_people():
    gray = flat(0, 0)
    assert wash(flat(*TAN), gray) > 3 * wash(halves(TAN, BLUE), gray) > 0
    assert wash(flat(*TAN), gray) > 3 * wash(flat(*TAN), gray, people=NO_SKIN) > 0


def test_true_brown_skin_and_foliage_are_no_wash():
    assert wash(flat(*TAN), flat(15, 20)) == 0
    assert wash(flat(*TAN), flat(0, 0), skin=ALL_SKIN) == 0
    assert wash(flat(-15, 25), flat(0, 0)) == 0


def test_a_wash_is_made_to_fade_and_not_to_change_its_hue():
    chroma = flat(*TAN).requires_grad_()
    wash(chroma, flat(0, 0)).backward()
    assert torch.cosine_similarity(chroma.grad, chroma).min() > 0.9999


def test_edges_on_the_true_outline_beat_none_and_edges_everywhere():
    truth = halves(RED, BLUE).repeat_interleave(4, 2).repeat_interleave(4, 3)
    none, outline, everywhere = torch.ones(3, 1, 4, 64, 64)
    none[:, :2] = outline[:, :2] = 0.01
    outline[:, 1, 32] = everywhere[:, :2] = 10

    def loss(edges):
        torch.manual_seed(0)
        return edge_loss(edges, truth, 0 * truth[:, :1])

    assert 2 * loss(outline) < min(loss(none), loss(everywhere))


def test_leaving_out_blue_costs_more_than_leaving_out_red():
    truth, none = halves(RED, BLUE), (0, 0)
    only_red, only_blue = halves(RED, none), halves(none, BLUE)
    assert dullness_loss(only_red, truth, NO_SKIN) > dullness_loss(only_blue, truth, NO_SKIN) + 0.5


def test_a_want_of_blue_is_made_up_only_where_the_truth_is_blue():
    truth = halves((0, 0), (0, -12))
    # So red that the picture as a whole is colorful enough.
    chroma = halves((50, -5), (0, -5)).requires_grad_()
    dullness_loss(chroma, truth, NO_SKIN).backward()
    assert chroma.grad[..., :8, :].abs().max() == 0
    assert chroma.grad[:, 1, 8:].min() > 0


def test_only_skin_that_is_redder_or_greener_than_any_is_stained():
    truth = flat(*TAN)
    assert stain_loss(flat(20, 10), truth, ALL_SKIN) == stain_loss(flat(*RED), truth, NO_SKIN) == 0
    assert stain_loss(flat(*RED), flat(*RED), ALL_SKIN) == 0
    assert stain_loss(flat(50, 10), truth, ALL_SKIN) > 5 * stain_loss(flat(*RED), truth, ALL_SKIN)
    assert stain_loss(flat(-10, 10), truth, ALL_SKIN) > stain_loss(flat(*RED), truth, ALL_SKIN) > 0
