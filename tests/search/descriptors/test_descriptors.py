import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from search.descriptors import DESCRIPTORS, describe
from search.descriptors.colour import NAMED_COLOURS, NAMED_WEIGHTS
from search.descriptors.combined import PAPER_FOUR, paper_vectors, standardised
from search.descriptors.distances import DISTANCES

ROWS, COLUMNS = np.indices((128, 128))
RED, BLUE = (255, 0, 0), (0, 0, 255)
RED_BIN, BLUE_BIN = 48, 3


def painted(mask, on=(255, 255, 255), off=(0, 0, 0)):
    return Image.fromarray(np.where(mask[..., None], on, off).astype(np.uint8))


def noise(seed, width=128, height=128):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8))


def compute(name, picture):
    return DESCRIPTORS[name].compute(picture)


@pytest.mark.parametrize(
    ("name", "rgb"),
    [
        ("black", (0, 0, 0)),
        ("black", (18, 0, 0)),
        ("white", (255, 255, 255)),
        ("grey", (128, 128, 128)),
        ("brown", (92, 64, 40)),
        ("orange", (255, 140, 0)),
        ("pink", (255, 192, 203)),
        ("red", (255, 0, 0)),
        ("red", (220, 20, 60)),
        ("yellow", (255, 255, 0)),
        ("green", (0, 160, 0)),
        ("blue", (0, 0, 255)),
        ("purple", (128, 0, 128)),
    ],
)
def test_a_plain_colour_gets_its_name(name, rgb):
    shares = compute("hsv-partition", Image.new("RGB", (40, 30), rgb))
    assert shares[list(NAMED_COLOURS).index(name)] == 1


def test_the_colour_weights_sum_to_one():
    assert sum(NAMED_WEIGHTS) == pytest.approx(1)


def test_histogram_counts_shares():
    shares = compute("colour-histogram", painted(COLUMNS < 32, RED, BLUE))
    assert shares[[RED_BIN, BLUE_BIN]].tolist() == [0.25, 0.75]


def test_only_the_normalised_histogram_ignores_the_light():
    bright, dim = (Image.new("RGB", (9, 9), rgb) for rgb in [(240, 120, 40), (120, 60, 20)])
    assert compute("normalised-histogram", bright)[2 * 16 + 4] == 1
    assert compute("normalised-histogram", dim)[2 * 16 + 4] == 1
    assert compute("colour-histogram", bright) @ compute("colour-histogram", dim) == 0


def test_autocorrelogram_tells_stripes_from_a_plain_colour():
    assert compute("autocorrelogram", Image.new("RGB", (50, 50), RED))[RED_BIN::64].tolist() == [1] * 4
    # At an odd distance from a one-pixel stripe, only two of the eight compass points have its colour.
    assert compute("autocorrelogram", painted(COLUMNS % 2 == 0, RED, BLUE))[RED_BIN::64] == pytest.approx(
        0.25, abs=0.01
    )


def test_colour_coherence_tells_a_patch_from_dots():
    patch = compute("colour-coherence", painted(COLUMNS < 32, RED, BLUE))
    dots = compute("colour-coherence", painted((COLUMNS % 2 == 0) & (ROWS % 2 == 0), RED, BLUE))
    assert patch[[RED_BIN, 64 + RED_BIN, BLUE_BIN]].tolist() == [0.25, 0, 0.75]
    assert dots[[RED_BIN, 64 + RED_BIN, BLUE_BIN]].tolist() == [0, 0.25, 0.75]


def test_layout_sees_where_the_light_is():
    slope = np.sqrt(2) * np.cos((2 * np.arange(4) + 1) * np.pi / 16).sum()
    assert compute("colour-layout", painted(COLUMNS < 64))[:3] == pytest.approx([4, slope, 0], abs=1e-4)
    assert compute("colour-layout", painted(ROWS >= 64))[:3] == pytest.approx([4, 0, -slope], abs=1e-4)


def test_co_occurrence_of_one_pixel_stripes():
    by_distance = compute("co-occurrence", painted(COLUMNS % 2 == 0)).reshape(5, 4)
    assert by_distance[:, 0] == pytest.approx([31**2, 31**2, 31**2, 0, 0])
    assert not by_distance[:, 2].any()


def test_tamura():
    fine, coarse = (compute("tamura", painted((ROWS // side + COLUMNS // side) % 2 == 0)) for side in (1, 16))
    assert fine[0] == pytest.approx(1, abs=0.01)
    assert coarse[0] > 8
    assert coarse[1] == pytest.approx(0.5)
    assert compute("tamura", painted(COLUMNS % 8 < 4))[2] == pytest.approx(1)
    assert compute("tamura", noise(0))[2] == pytest.approx(1 / 12, abs=0.01)


@pytest.mark.parametrize(("phase", "strongest"), [(0.1 * COLUMNS, 0), (0.2 * ROWS, 6), (0.4 * COLUMNS, 8)])
def test_gabor_finds_a_waves_frequency_and_angle(phase, strongest):
    wave = Image.fromarray((127.5 + 127 * np.sin(2 * np.pi * phase)).astype(np.uint8)).convert("RGB")
    means = compute("gabor", wave)[:12]
    assert means.argmax() == strongest
    assert means.max() == pytest.approx(0.25, abs=0.02)  # half the amplitude


@pytest.mark.parametrize("step", range(8))
def test_sobel_directions_turn_with_the_edge(step):
    angle = step * np.pi / 4
    shares = compute(
        "sobel-directions", painted((COLUMNS - 63.5) * np.cos(angle) + (63.5 - ROWS) * np.sin(angle) > 0.1)
    )
    assert np.flatnonzero(shares > 0.005).tolist() == sorted((step + turn) % 8 for turn in (-1, 0, 1))


def test_edge_histogram_of_one_edge():
    assert compute("edge-histogram", painted(COLUMNS < 64))[[0, 12]].tolist() == [2 / 128, 126 / 128]
    assert compute("edge-histogram", painted(ROWS < 64))[[6, 12]].tolist() == [2 / 128, 126 / 128]


def test_edge_coherence_tells_a_line_from_dots():
    line = compute("edge-coherence", painted(COLUMNS < 64))
    dots = compute("edge-coherence", painted((COLUMNS % 8 == 4) & (ROWS % 8 == 4)))
    assert (line[0], line[1:].sum()) == (2 / 128, 0)
    assert (dots[:12].sum(), dots[12:].sum()) == (0, 8 / 64)


def test_moments_of_a_disc_and_of_a_moved_turned_larger_bar():
    disc = compute("moments", painted(np.hypot(ROWS - 50, COLUMNS - 70) < 30))
    assert disc == pytest.approx([1 / (2 * np.pi), 0, 0, 0, 0, 0, 0], abs=1e-3)
    flat = painted((abs(ROWS - 30.5) < 5) & (abs(COLUMNS - 40.5) < 20))
    upright = painted((abs(COLUMNS - 90.5) < 10) & (abs(ROWS - 60.5) < 40), on=(0, 0, 0), off=(200, 200, 200))
    for bar in (flat, upright):
        assert compute("moments", bar)[:2] == pytest.approx([(4 + 1 / 4) / 12, (4 - 1 / 4) / 12], abs=1e-3)


@given(st.sampled_from([1, 2, 37, 512]), st.sampled_from([1, 3, 200, 512]), st.booleans())
def test_every_descriptor_is_finite_on_any_shape(width, height, plain):
    picture = Image.new("RGB", (width, height)) if plain else noise(0, width, height)
    for name, vector in describe(picture, DESCRIPTORS).items():
        assert (vector.shape, vector.dtype) == ((DESCRIPTORS[name].length,), np.float32)
        assert np.isfinite(vector).all()
        assert np.array_equal(vector, compute(name, picture))


@pytest.mark.parametrize(
    ("name", "expected"), [("l1", 1), ("l2", 0.5**0.5), ("cosine", 1 - 0.5**0.5), ("chi-squared", 1 / 3)]
)
def test_distances_worked_by_hand(name, expected):
    rows = np.array([[1, 0, 0], [0.5, 0.5, 0]], np.float32)
    assert DISTANCES[name](rows[:1], rows) == pytest.approx(np.array([[0, expected]]), abs=1e-6)
    assert DISTANCES[name](rows[:0], rows).shape == (0, 2)


def test_standardised_columns():
    assert standardised(np.array([[1, 0.1], [5, 0.1]], np.float32)).tolist() == [[-1, 0], [1, 0]]


def test_paper_vectors_put_like_pictures_together():
    pictures = [painted(COLUMNS < 60, RED), painted(COLUMNS < 70, RED), painted(ROWS % 8 < 4, BLUE), noise(1)]
    matrices = {name: np.array([compute(name, picture) for picture in pictures]) for name in PAPER_FOUR}
    vectors = paper_vectors(matrices)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors[1:] @ vectors[0] > 0.5).tolist() == [True, False, False]
    assert paper_vectors({name: matrix[:0] for name, matrix in matrices.items()}).shape == (0, vectors.shape[1])


def test_importing_the_descriptors_loads_no_heavy_library():
    code = "import sys, search.descriptors.distances; print({'scipy', 'skimage', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
