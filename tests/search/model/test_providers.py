import numpy as np
import onnxruntime
import pytest
from PIL import Image

from cbvir.errors import Unavailable
from cbvir.library.models import Image as LibraryImage
from search import recipes
from search.building import EMBEDDING
from search.model import encoder, graph, runtime, store
from search.model.encoder import Encoder
from tests.support.rows import add_subjects

PICTURE = Image.radial_gradient("L")


@pytest.mark.parametrize("signs", [(1, 1), (-1, -1), (1, -1), (0, 1)])
def test_eight_bit_products_do_not_overflow_on_the_largest_inputs(signs):
    """It can fail only on an x86 processor without VNNI."""
    weight, inputs = np.tile(np.float32(signs), (32, 256)), np.ones((20, 512), np.float32)
    inputs[1, ::2] = 0
    built = graph.Graph(lambda _: weight, graph.Tower())
    built.quantise = True
    product = built.bulk_linear("input", weight, np.zeros(32, np.float32))
    session = onnxruntime.InferenceSession(built.finish([20, 512], product).SerializeToString())
    np.testing.assert_allclose(session.run(None, {"input": inputs})[0], inputs @ weight.T, rtol=0.01)


def test_another_provider_gets_the_float32_graph(tiny_model, tmp_path, monkeypatch):
    """The processor stands in for it."""
    usual = Encoder(tiny_model, tmp_path / "usual").pictures([PICTURE])
    monkeypatch.setattr(encoder, "CPU", "AnotherProvider")
    other = Encoder(tiny_model, tmp_path / "other").pictures([PICTURE])
    assert [file.name for file in (tmp_path / "other").glob("*.onnx")] == ["vision-float32.onnx"]
    assert 0.99 < (usual * other).sum() < 1


def test_a_provider_that_is_not_there_stops_indexing_with_a_sentence_but_not_words(library, monkeypatch):
    monkeypatch.setenv("CBVIR_PROVIDER", "CUDAExecutionProvider")
    monkeypatch.setattr(store, "_open", {})
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [runtime.CPU])
    add_subjects(1, 1)
    recipes.queue(recipes.active_model(), LibraryImage.objects.values_list("pk", flat=True))
    with pytest.raises(Unavailable, match="onnxruntime-gpu"):
        EMBEDDING.step()
    assert "CBVIR_PROVIDER" in EMBEDDING.notice()
    assert recipes.encoder_of(recipes.active_model()).text("red").any()
