import io
import itertools
import json
import os
import pickle
import shutil
import tarfile

import numpy as np
import pictures
import pytest
import torch
from skimage import color

import retint
from retint.errors import InputError, UsageError
from retint.methods.stored import open_model
from retint.train import loop, run
from retint.train.colorizers import COLORIZERS, Batch
from retint.train.objectives import Classification
from retint.train.recipe import Loss, Network, Recipe, Space
from retint.train.shards import Shards
from retint.train.sources import find_pictures
from retint.train.spaces import to_chroma, to_rgb, to_space

SMALL = Recipe(Network.SMALL, epochs=2, batch_size=8, size=16)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """These networks are so small that threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(autouse=True)
def few_reports(monkeypatch):
    monkeypatch.setattr(loop, "REPORTS", 2)


def blocks(seed, side=32):
    """Dark blocks are red and light ones are blue: a rule that a network can learn at once."""
    light = np.random.default_rng(seed).permutation(16).reshape(4, 4) < 8
    colors = np.where(light[..., None], [150, 190, 250], [140, 30, 30]).astype(np.uint8)
    return colors.repeat(side // 4, 0).repeat(side // 4, 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures")
    for number in range(40):
        pictures.save(path / f"class{number % 2}" / "images" / f"{number}.JPEG", blocks(number))
    pictures.save(path / "gray.png", pictures.gray(side=32))
    (path / "broken.jpg").write_text("not a picture")
    return path


def test_a_trained_run_colors_pictures_by_its_own_rule(retint_command, folder, tmp_path):
    options = ["--network", "small", "--epochs", 12, "--batch-size", 8, "--learning-rate", 0.01]
    ran = retint_command("train", folder, "-o", tmp_path / "run", *options, "--aged-share", 0)
    assert "skipped 1 monochrome and 1 unreadable" in ran.out
    assert {"curves.png", "samples.png", "model.onnx"} <= set(os.listdir(tmp_path / "run"))
    truth = blocks(99, 64)
    source = pictures.save(tmp_path / "old.png", pictures.gray_of(truth))
    assert retint_command("colorize", source, "--method", tmp_path / "run").status == 0
    result = pictures.lab(retint.colorize(source, method=tmp_path / "run"))
    assert np.abs(result - pictures.lab(truth))[..., 1:].mean() < 7


@pytest.mark.parametrize("loss", [Loss.HUBER, Loss.GAN])
def test_an_interrupted_run_ends_with_exactly_the_same_model(folder, tmp_path, monkeypatch, loss):
    recipe = Recipe(Network.SMALL, loss=loss, epochs=2, batch_size=8, size=16)
    run.train([folder], tmp_path / "whole", recipe)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    steps = []

    def interrupt(stage, done, total):
        if stage == "Training":
            steps.append(done)
            if done == 3:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.train([folder], tmp_path / "parts", recipe, progress=interrupt)
    run.train([folder], tmp_path / "parts", recipe, progress=interrupt)
    assert steps == list(range(1, 9))
    assert len({(tmp_path / name / "model.onnx").read_bytes() for name in ("whole", "parts")}) == 1


def test_a_folder_is_never_reused_for_another_run(folder, tmp_path):
    run.train([folder], tmp_path, SMALL)
    with pytest.raises(UsageError, match="another loss"):
        run.train([folder], tmp_path, Recipe(Network.SMALL, loss=Loss.L1, epochs=2, size=16))
    with pytest.raises(UsageError, match="another set of pictures"):
        run.train([folder / "class0"], tmp_path, SMALL)
    with pytest.raises(UsageError, match="not a run"):
        run.train([folder], folder, SMALL)


def test_a_checkpoint_that_cannot_be_resumed_is_named_and_kept(folder, tmp_path):
    run.train([folder], tmp_path, SMALL)
    checkpoint, foreign = tmp_path / "checkpoint.pt", io.BytesIO()
    whole = checkpoint.read_bytes()
    torch.save({"colorizer": {}}, foreign)
    for content in (b"", whole[:10_000], whole[:-100], foreign.getvalue()):
        checkpoint.write_bytes(content)
        with pytest.raises(UsageError, match=r"checkpoint\.pt is damaged"):
            run.train([folder], tmp_path, SMALL)
        assert checkpoint.read_bytes() == content


@pytest.mark.parametrize(
    ("network", "size"),
    [(Network.BUILTIN, 256), (Network.BUILTIN, 0), (Network.BUILTIN, 1400), (Network.SMALL, 126)],
)
def test_a_size_that_the_network_cannot_take_is_refused(network, size):
    with pytest.raises(UsageError, match="--size must be a multiple"):
        Recipe(network, size=size)


def test_a_run_from_a_later_release_says_so(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UsageError, match="later release"):
        retint.colorize(pictures.gray(), method=tmp_path)


@pytest.mark.parametrize(("size", "cells"), [(None, 64), (126, 36)])
def test_fine_tuning_starts_from_the_shipped_model_and_takes_hints(tmp_path, size, cells):
    for number, name in enumerate(["coffee", "chelsea", "rocket", "astronaut"]):
        pictures.save(tmp_path / "in" / f"{number}.png", pictures.photo(name))
    recipe = Recipe(fine_tune=True, epochs=1, learning_rate=1e-7, size=size)
    run.train([tmp_path / "in"], tmp_path / "run", recipe)
    samples = Shards(tmp_path / "run" / "samples" / "training")
    assert samples.take([0])["chroma"].shape == (1, 2, cells, cells)
    gray, hints = pictures.gray("coffee"), [(30, 30, "teal")]
    tuned = retint.colorize(gray, method=tmp_path / "run", hints=hints)
    assert np.abs(tuned.astype(int) - retint.colorize(gray, hints=hints)).mean() < 0.5

    # A run reads skin with its own head, which a later release cannot change.
    with np.load(tmp_path / "run" / "skin.npz") as head:
        all_skin = dict(head, second_bias=head["second_bias"] + 1000)
    copy = shutil.copytree(tmp_path / "run", tmp_path / "copy")
    np.savez(copy / "skin.npz", **all_skin)
    assert open_model(copy).scene(gray / np.float32(2.55)).skin.min() == 1

    broken = shutil.copytree(copy, tmp_path / "broken", ignore=lambda *_: ["people.npy"])
    with pytest.raises(UsageError, match="missing or damaged"):
        open_model(broken).load()
    # Training reads the run's head too.
    (broken / "checkpoint.pt").unlink()
    (broken / "skin.npz").write_bytes(b"")
    with pytest.raises(UsageError, match="missing or damaged"):
        run.train([tmp_path / "in"], broken, recipe)


@pytest.mark.parametrize(
    ("network", "space", "loss"), list(itertools.product(Network, Space, Loss))
)
def test_every_combination_of_options_learns(network, space, loss):
    torch.manual_seed(0)
    colorizer = COLORIZERS[network](Recipe(network, space, loss))
    lab = torch.tensor(pictures.lab(np.stack([blocks(0, 16), blocks(1, 16)]))).float()
    lab = lab.permute(0, 3, 1, 2)
    step = 2 if network is Network.BUILTIN else 1
    batch = Batch(lab[:, :1] / 100, lab[:, 1:, ::step, ::step], torch.randn(2, 5, 512))
    optimizer = torch.optim.Adam(colorizer.parameters(), 3e-3)

    def error():
        return (colorizer.predict(batch) - batch.chroma).abs().mean().item()

    goal = 0.7 * error()
    for _ in range(150):
        optimizer.zero_grad()
        colorizer.loss(batch).backward()
        optimizer.step()
        if error() < goal:
            break
    assert error() < goal


@pytest.mark.parametrize("space", Space)
def test_the_spaces_agree_with_scikit_image(space):
    rgb = np.random.default_rng(0).random((1, 8, 8, 3))
    lab = torch.tensor(color.rgb2lab(rgb)).float().permute(0, 3, 1, 2)
    gray, chroma = lab[:, :1] / 100, lab[:, 1:]
    assert to_rgb(gray, chroma).permute(0, 2, 3, 1).numpy() == pytest.approx(rgb, abs=0.005)
    assert torch.allclose(to_chroma(space, to_space(space, gray, chroma)), chroma, atol=0.1)


def test_classification_weights_rare_colors_up_and_commits_to_a_mode():
    objective = Classification(2)
    truth = torch.full((100, 2, 1, 1), 0.52)
    truth[0] = 0.8
    objective.calibrate(truth)
    common, rare = 11 * 22 + 11, 17 * 22 + 17
    assert objective.weights[rare] > 5 * objective.weights[common]
    raw = torch.full((1, 484, 1, 1), -30.0)
    raw[0, common], raw[0, rare] = np.log(0.3), np.log(0.7)
    share = 0.7 ** (1 / 0.38) / (0.7 ** (1 / 0.38) + 0.3 ** (1 / 0.38))
    assert objective.colors(raw)[0, 0].item() == pytest.approx((11.5 + 6 * share) / 22, abs=1e-4)


def archive(path, name, content):
    with tarfile.open(path, "w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return path


def test_both_editions_of_cifar_are_read_packed_and_unpacked(tmp_path):
    planes = np.stack([blocks(seed).transpose(2, 0, 1).ravel() for seed in range(3)])
    editions = {
        "cifar-10-batches-py/data_batch_1": pickle.dumps({"data": planes, "labels": [0] * 3}, 3),
        "cifar-10-batches-bin/data_batch_1.bin": np.pad(planes, ((0, 0), (1, 0))).tobytes(),
    }
    for name, content in editions.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
        for source in (archive(tmp_path / "c.tar.gz", name, content), (tmp_path / name).parent):
            found = [picture() for picture in find_pictures([source]).values()]
            assert np.array_equal(found, [blocks(seed) for seed in range(3)])


def test_an_archive_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="CIFAR-10"):
        find_pictures([archive(tmp_path / "c.tar.gz", "data_batch_1", pickle.dumps(Trap()))])
    assert not (tmp_path / "ran").exists()
