import numpy as np
import pytest

from cbvir.accounts.models import OPERATOR
from cbvir.errors import Forbidden, Invalid
from cbvir.library import terminal, thumbnails
from cbvir.library.models import Image
from search import recipes
from search.building import EMBEDDING
from tests.library.shelves import fill, ingest, mark_all, marks
from tests.support.searching import SESSIONS, answer, ids_of, start
from tests.support.tiny_model import write_tiny_model


@pytest.fixture
def other_model(tmp_path):
    return str(write_tiny_model(tmp_path / "other", seed=1))


def test_the_old_model_serves_until_the_new_one_has_every_picture(library, other_model, tmp_path, person, api):
    ingest(folder := fill(tmp_path / "photos", *(f"{number}.jpg" for number in range(20))))
    mark_all(ann := api(person("ann")))
    old, marked, query = recipes.active_model(), marks(), {"examples": [Image.objects.first().pk], "method": "none"}
    ranking, ongoing = ids_of(start(ann, **query)), start(ann, page_size=5, **query)

    new = recipes.use_model(OPERATOR, other_model)
    assert EMBEDDING.step() < 20
    assert (recipes.active_model(), ids_of(start(ann, **query))) == (old, ranking)

    ingest(fill(folder, "late.jpg", first_seed=99))
    assert (list(recipes.models()), recipes.active_model(), marks()) == ([new], new, marked)
    pictures = [thumbnails.open_picture(image.picture) for image in Image.objects.order_by("pk")]
    stored = new.unpack(list(new.vectors.order_by("image").values_list("data", flat=True)))
    np.testing.assert_allclose(stored, recipes.encoder_of(new).pictures(pictures), atol=0.02)
    assert [pk for pk in ids_of(start(ann, **query)) if pk in ranking] != ranking
    assert ids_of(ann.get(f"{SESSIONS}{ongoing['id']}/").json()) == ids_of(ongoing)
    assert len(ids_of(answer(ann, ongoing, {ids_of(ongoing)[0]: "yes"}))) == 5


def test_a_change_is_called_off_by_choosing_the_old_model(library, tiny_model, other_model, tmp_path):
    ingest(fill(tmp_path / "photos", "a.jpg"))
    old = recipes.active_model()
    recipes.use_model(OPERATOR, other_model)
    recipes.use_model(OPERATOR, str(tiny_model))
    terminal.finish_indexing()
    assert (list(recipes.models()), old.vectors.filter(revision__gt=0).count()) == ([old], 1)


def test_a_broken_model_or_a_curator_changes_nothing(other_model, tmp_path, person):
    old = recipes.active_model()
    with pytest.raises(Forbidden):
        recipes.use_model(person("cat", "curator"), other_model)
    (tmp_path / "other/model.safetensors").write_bytes(b"half a download")
    with pytest.raises(Invalid):
        recipes.use_model(OPERATOR, other_model)
    assert list(recipes.models()) == [old]
