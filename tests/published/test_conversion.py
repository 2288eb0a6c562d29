"""The rearranged sums in converted files give what the plain networks give."""

import numpy as np
import onnx
import pytest
import torch
from torch import nn

from retint.methods.export import export_onnx
from retint.methods.published.networks.winograd import use_winograd
from retint.methods.runtime import Network


@pytest.mark.parametrize(("height", "width", "bias"), [(64, 64, True), (70, 203, False)])
def test_winograd_equals_the_convolution(height, width, bias, tmp_path):
    torch.manual_seed(height)
    network = nn.Sequential(nn.Conv2d(131, 128, 3, padding=1, bias=bias)).requires_grad_(False)
    features = torch.randn(1, 131, height, width)
    expected = network(features).numpy()
    use_winograd(network)
    export_onnx(network, {"features": features}, {}, ["result"], tmp_path / "layer.onnx")
    assert "Conv" not in {node.op_type for node in onnx.load(tmp_path / "layer.onnx").graph.node}
    [result] = Network(tmp_path / "layer.onnx")(features=features.numpy())
    np.testing.assert_allclose(result, expected, atol=1e-4)
