import pytest

from cbvir.accounts.models import OPERATOR
from cbvir.library import sources, terminal
from cbvir.library.models import Image
from search import stored_descriptors
from search.descriptors import DESCRIPTORS
from tests.support.drawings import SUBJECTS, drawing

EACH = 12


@pytest.fixture
def index_drawings(library, tmp_path):
    """`index_drawings(n)` indexes n drawings, in a folder for each subject, and returns the ids by subject."""

    def index_drawings(count, descriptors=DESCRIPTORS):
        for seed in range(count):
            subject = list(SUBJECTS)[seed % len(SUBJECTS)]
            (tmp_path / "shapes" / subject).mkdir(parents=True, exist_ok=True)
            drawing(subject, seed, (64, 64)).save(tmp_path / "shapes" / subject / f"{seed:02}.png")
        sources.add_folder(OPERATOR, tmp_path)
        stored_descriptors.request(descriptors)
        terminal.finish_indexing()
        images = Image.objects.order_by("location__path")
        return {name: [image.pk for image in images.filter(location__path__contains=name)] for name in SUBJECTS}

    return index_drawings


@pytest.fixture
def drawings(index_drawings):
    needed = ["colour-histogram", "autocorrelogram", "gabor", "edge-coherence", "moments"]
    return index_drawings(EACH * len(SUBJECTS), needed)


@pytest.fixture
def ann(person, api):
    return api(person("ann"))
