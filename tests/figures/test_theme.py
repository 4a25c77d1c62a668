import html
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixscope.components.figures.chart import numbers
from mixscope.components.figures.theme import GREY, PALETTE, Look, cluster_groups, safe

# Machado, Oliveira and Fernandes (2009): linear RGB as seen without one kind of cone.
VISION = {
    "full": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.2126, 0.7152, 0.0722], [0.018, 0.109, 0.873]])


def linear(colour):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def lab(colour, vision):
    x, y, z = np.cbrt(TO_XYZ @ np.clip(VISION[vision] @ linear(colour), 0, 1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_fifty_clusters_and_the_noise_all_look_different():
    groups = cluster_groups(50, noise=True)
    assert len({(group.colour, group.symbol) for group in groups}) == 51
    assert (groups[-1].title, groups[-1].colour) == ("Noise", GREY)


def test_a_cluster_keeps_its_number_and_look_whatever_k_and_its_name():
    assert cluster_groups(9)[:3] == cluster_groups(3)
    named = cluster_groups(2, ["", "Large"])
    assert [group.title for group in named] == ["Cluster 1", "2 · Large"]
    assert named[1].colour == cluster_groups(2)[1].colour


@pytest.mark.parametrize("vision", VISION)
def test_colour_blind_readers_can_tell_clusters_apart(vision):
    for first, second in itertools.combinations(cluster_groups(10), 2):
        difference = np.linalg.norm(lab(first.colour, vision) - lab(second.colour, vision))
        if int(second.tag) <= 6 or first.symbol == second.symbol:
            assert difference > 12, (first, second)


@pytest.mark.parametrize("look", [Look(), Look(dark=True)])
def test_text_and_marks_stand_out_from_the_surface(look):
    def contrast(colour):
        darker, lighter = sorted(TO_XYZ[1] @ linear(c) + 0.05 for c in (colour, look.surface))
        return lighter / darker

    assert min(map(contrast, (look.ink, look.muted, look.accent, look.warning))) >= 4.5
    assert min(map(contrast, PALETTE)) >= 1.9


@settings(derandomize=True, max_examples=200)
@given(st.text("<>&$%{}ab;/#", max_size=40))
def test_escaped_text_has_nothing_that_plotly_reads_and_shows_as_typed(text):
    assert not any(part in safe(text) for part in ("<", ">", "$", "%{"))
    assert html.unescape(safe(text)) == text


def test_long_names_keep_the_end_that_tells_them_apart():
    first, second = (safe(f"How much do you agree with the statement in question {n}", 24) for n in (11, 12))
    assert first != second
    assert len(first) == 24


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (0, 1e-9), (1e9, 1), (0, 1e30)])
def test_rounding_is_relative_to_the_range_of_the_values(offset, scale):
    values = offset + scale * np.random.default_rng(0).random(50)
    assert np.abs(np.array(numbers(values)) - values).max() < 1e-6 * scale


def test_what_is_not_a_number_becomes_a_gap():
    assert numbers([[1.0, np.nan], [np.inf, 2.0]]) == [[1.0, None], [None, 2.0]]
