"""The towers against the vectors that transformers gave for the same pictures and words."""

import numpy as np
import pytest

from search.model import store
from tests.search.model.write_reference import REFERENCE, TEXTS, pictures

pytestmark = pytest.mark.model


@pytest.fixture
def encoder(monkeypatch, model_cache):
    monkeypatch.setenv("CBVIR_CACHE", model_cache)
    return store.open_encoder()


def test_the_eight_bit_image_tower_is_close_to_float32(encoder):
    cosines = (encoder.pictures(pictures()) * np.load(REFERENCE)["pictures"]).sum(axis=1)
    assert cosines.min() > 0.97
    assert cosines.mean() > 0.99


def test_the_eight_bit_text_tower_is_close_to_float32(encoder):
    cosines = (np.array([encoder.text(text) for text in TEXTS]) * np.load(REFERENCE)["texts"]).sum(axis=1)
    assert cosines.min() > 0.997
