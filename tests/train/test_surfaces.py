import numpy as np
import pytest
import torch

from retint.train.surfaces import PASSES, level


def random_edges(rows, columns, longest_step=1.0):
    edges = torch.rand(1, 4, rows, columns, generator=torch.Generator().manual_seed(0)) + 0.05
    edges[:, :2] *= longest_step
    return edges


def averaged_along_rows(plane, steps):
    places = steps.cumsum(1)
    weights = np.exp(-np.abs(places[:, :, None] - places[:, None]))
    return np.einsum("rij,rj->ri", weights, plane) / weights.sum(2)


def test_running_sums_give_the_weighted_means_as_defined():
    edges, maps = random_edges(7, 9), torch.arange(63.0).sin().view(1, 1, 7, 9)
    across, down, trust, shown = edges[0].double().numpy()
    planes = [maps[0, 0].numpy() * trust, shown * trust]
    for _ in range(PASSES):
        planes = [averaged_along_rows(averaged_along_rows(p, across).T, down.T).T for p in planes]
    assert np.allclose(level(maps, edges)[0, 0], shown * planes[0] / planes[1], atol=1e-5)


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (24, 1000), (1000, 24)])
@pytest.mark.parametrize("longest_step", [0.0, 1.0, 500.0])
def test_one_shaded_color_stays_as_it_is_at_any_size_and_distance(shape, longest_step):
    edges = random_edges(*shape, longest_step).requires_grad_()
    shaded = edges[:, 3:].detach() * torch.tensor([30.0, -20.0]).view(1, 2, 1, 1)
    leveled = level(shaded, edges)
    assert torch.allclose(leveled, shaded, atol=1e-3)
    leveled.sum().backward()
    assert edges.grad.isfinite().all()


def test_a_glow_is_drawn_back_behind_an_outline():
    maps, edges = torch.zeros(1, 1, 8, 40), torch.ones(1, 4, 8, 40)
    maps[..., :20], maps[..., 20:23] = 30, 15
    edges[:, :2], edges[:, 0, :, 20], edges[:, 2, :, 17:23] = 0.05, 20, 0.01
    leveled = level(maps, edges)
    assert (leveled[..., :20] - 30).abs().max() < 0.01
    assert leveled[..., 20:].max() < 0.1
