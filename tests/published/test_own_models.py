"""Other people's models: ONNX files and Python callables."""

import numpy as np
import onnx
import pictures
import pytest
from onnx import numpy_helper, parser
from PIL import Image

import retint
from retint.errors import UsageError
from retint.methods.registry import find_method

GRAY = np.full((40, 60), 119, np.uint8)  # L* is 50.


def model(path, signature, body):
    text = f'<ir_version: 9, opset_import: ["" : 18]> model {signature} {{ {body} }}'
    onnx.save(parser.parse_model(text), path)
    return path


def scaling(path, shape, factors, kind="float"):
    """Multiplies its input's first channel by each of the `factors`."""
    body = f"""
        factors = Constant <value = float[1,{len(factors)},1,1] {{{str(factors)[1:-1]}}}> ()
        single = Cast <to = 1> (x)
        axes = Constant <value = int64[1] {{1}}> ()
        plane = ReduceMean (single, axes)
        y = Mul (plane, factors)"""
    return model(path, f"({kind}[{shape}] x) => (float[n,c,h,w] y)", body)


def chroma(result):
    return pictures.lab(result)[..., 1:].mean(axis=(0, 1))


@pytest.mark.parametrize("kind", ["float", "float16"])
@pytest.mark.parametrize("shape", ["1,1,32,32", "N,1,H,W", "1,1,16,W"])
def test_lightness_to_chroma(shape, kind, tmp_path):
    path = scaling(tmp_path / "m.onnx", shape, [0.4, -0.2], kind)
    assert chroma(retint.colorize(GRAY, method=path)) == pytest.approx([20, -10], abs=0.5)


def test_rgb_to_rgb(tmp_path):
    path = scaling(tmp_path / "m.onnx", "1,3,H,W", [1.2, 1.0, 0.5])
    expected = chroma(np.array([[[143, 119, 60]]], np.uint8))
    assert chroma(retint.colorize(GRAY, method=path)) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (600, 900)])
def test_free_sizes_are_multiples_of_32(shape, tmp_path):
    sides = find_method(scaling(tmp_path / "m.onnx", "1,1,H,W", [1.0, 1.0])).input_shape(shape)
    assert all(side % 32 == 0 for side in sides)
    assert 200_000 < np.prod(sides) < 300_000


def test_hints_reach_their_place(tmp_path):
    inputs = "float[1,1,40,60] lightness, float[1,2,40,60] hints, float[1,1,40,60] hinted"
    path = model(
        tmp_path / "m.onnx", f"({inputs}) => (float[1,2,40,60] y)", "y = Mul(hints, hinted)"
    )
    result = retint.colorize(GRAY, method=path, hints=["50,10,#b06060"])
    expected = chroma(np.array([[[176, 96, 96]]], np.uint8))
    assert chroma(result[10:11, 50:51]) == pytest.approx(expected, abs=3)
    assert (result[20:] == 119).all()


@pytest.mark.parametrize(
    ("shape", "factors", "kind", "cause"),
    [
        ("1,32,32,1", [1.0, 1.0], "float", "must take"),
        ("1,1,32,32", [1.0, 1.0], "uint8", "must take"),
        ("2,1,32,32", [1.0, 1.0], "float", "failed to run"),
        ("1,1,32,32", [1.0] * 4, "float", "must give chroma"),
        ("1,3,32,32", [255.0] * 3, "float", "from 0 to 1"),
        ("1,1,32,32", [3e38, 1.0], "float", "finite"),
    ],
)
def test_a_broken_contract_is_named(shape, factors, kind, cause, tmp_path, photo, retint_command):
    path = scaling(tmp_path / "m.onnx", shape, factors, kind)
    ran = retint_command("colorize", photo, "--method", path)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert cause in ran.err


def test_not_a_model(photo):
    with pytest.raises(UsageError, match="not a usable ONNX model"):
        find_method(photo)
    with pytest.raises(UsageError, match="retint methods"):
        find_method("")


def test_new_weights_beside_the_same_graph_are_noticed(tmp_path, photo, retint_command):
    path = tmp_path / "m.onnx"
    for factor in (0.2, -0.2):
        model(path, "(float[1,1,8,8] x) => (float[1,2,8,8] y)", "y = Mul(x, factors)")
        graph = onnx.load(path)
        factors = np.full((1, 2, 8, 8), factor, np.float32)
        graph.graph.initializer.append(numpy_helper.from_array(factors, "factors"))
        path.with_name("m.onnx.data").unlink(missing_ok=True)
        onnx.save(graph, path, save_as_external_data=True, location="m.onnx.data", size_threshold=0)
        ran = retint_command("colorize", photo, "--method", path)
    assert (ran.status, "--force replaces it" in ran.err) == (1, True)


@pytest.mark.parametrize(
    "result",
    [
        np.full((2, 3, 2), [10.0, 20.0]).tolist(),
        np.full((5, 5, 3), [146, 112, 86], np.uint8),
        np.full((5, 5, 3), [146, 112, 86]) / 255,
        Image.new("RGB", (7, 7), (146, 112, 86)),
    ],
)
def test_a_callable_gives_chroma_or_a_picture(result):
    def colorizer(lightness):
        assert lightness.shape == GRAY.shape
        assert lightness == pytest.approx(50, abs=0.1)
        lightness /= 100
        return result

    colored = retint.colorize(GRAY, method=colorizer)
    assert pictures.lab(colored).mean(axis=(0, 1)) == pytest.approx([50, 10, 20], abs=1)


@pytest.mark.parametrize(
    "result", [None, np.zeros((4, 4)), np.zeros((0, 0, 2)), np.ones((4, 4, 3), int)]
)
def test_a_callable_that_gives_something_else(result):
    with pytest.raises(UsageError, match="must give"):
        retint.colorize(GRAY, method=lambda lightness: result)


def test_guidance_is_not_ignored():
    with pytest.raises(UsageError, match="cannot use hints"):
        retint.colorize(GRAY, method=np.dstack, hints=["1,1,red"])
