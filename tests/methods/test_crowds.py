import numpy as np
import pictures
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import retint
from benchmarks.crowd import crowd
from retint.methods.builtin import palette
from retint.methods.builtin.crowds import crowd_box
from retint.methods.builtin.encoder import TOKENS
from retint.methods.builtin.heads import CLOTHES, OTHER

SMALL, LARGE = 0.35, 0.8


def colors_at(result, places):
    lab = pictures.lab(result)
    return np.array([lab[y - 3 : y + 4, x - 3 : x + 4].mean(axis=(0, 1)) for y, x in places])


def patches(gray):
    return retint.Session(gray).canvas.scene.people[..., 0].size


@pytest.mark.parametrize(("megapixels", "pale_faces"), [(SMALL, 1), (LARGE, 0)])
def test_the_faces_in_a_crowd_are_skin_colored(megapixels, pale_faces):
    gray, noses = crowd(megapixels)
    _, a, b = colors_at(retint.colorize(gray), noses).T
    assert np.hypot(a, b).min() > 6
    assert np.sum(np.hypot(a, b) <= 10) <= pale_faces
    assert np.abs(np.degrees(np.arctan2(b, a)) - 50).max() < 25


def test_only_a_large_crowd_gets_the_slower_closer_look():
    assert patches(crowd(LARGE)[0]) > 2 * TOKENS
    portrait = pictures.gray(side=512).repeat(2, 0).repeat(2, 1)
    assert max(patches(crowd(SMALL)[0]), patches(portrait)) < 1.1 * TOKENS


def test_the_closer_look_takes_in_all_skin_but_no_stray_patch():
    skin, people = np.zeros((80, 80), np.float32), np.zeros((20, 20, 3), np.float32)
    people[8:12, :15, CLOTHES] = people[19, 19, CLOTHES] = 1
    people[..., OTHER] = 1 - people[..., CLOTHES]
    skin[32, 10] = 1
    assert crowd_box(skin, people, (20, 20)) == np.s_[7:13, 0:16]
    # A raised hand.
    skin[9, 70] = 1
    assert crowd_box(skin, people, (20, 20)) == np.s_[1:13, 0:19]


def test_a_palette_spares_the_faces_of_a_real_crowd(shared):
    session = retint.Session(shared / "historical" / "Lisbon1919.jpg")
    faces, coats = [(186, 773), (165, 638), (162, 260), (175, 210)], [(290, 650), (300, 790)]
    plain, dressed = session.colorize(), session.colorize(palette=["teal"])
    on_faces, on_coats = (
        np.linalg.norm(colors_at(dressed, places) - colors_at(plain, places), axis=1)
        for places in (faces, coats)
    )
    assert on_faces.max() < 5 < on_coats.min()


@pytest.mark.parametrize("seed", range(5))
def test_patches_join_into_objects_as_in_scipys_average_linkage(seed):
    points = np.random.default_rng(seed).random((80, 2))
    alike = np.exp(-15 * np.linalg.norm(points[:, None] - points, axis=2))
    tree = linkage(squareform(1 - alike, checks=False), "average")
    theirs, ours = fcluster(tree, 1 - palette.SAME_OBJECT, "distance"), palette._objects(alike)
    assert 1 < len(set(ours)) < 40
    assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)
