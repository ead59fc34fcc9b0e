import numpy as np

from benchmarks.synthetic import rows
from benchmarks.synthetic.world import World
from cbvir.library.scope import Scope
from feedback import standing
from feedback.models import Session
from search import index
from tests.support.rows import subject_vectors


def test_a_synthetic_library_is_indexed_and_its_log_replays(library):
    world = World(np.concatenate([subject_vectors(subject, 30) for subject in range(4)]), 1000)
    ids = rows.add_images(world)
    rows.add_sessions(world, ids, rows.add_people(), 3)

    space = index.embeddings(Scope())
    assert np.allclose(space.vectors(ids), np.concatenate(list(world.vectors())), atol=1e-3)
    nearest = np.searchsorted(ids, space.nearest(space.vectors(ids[:50]), 2)[:, 1])
    assert [world.paths[number] for number in nearest] == world.paths[:50]
    assert Scope().image(ids[7]).path == f"{world.paths[7]}/7.jpg"
    assert Session.objects.count() == 3
    for session in Session.objects.all():
        assert {m.image_id: m.value for m in standing.replay(session)} == dict(
            session.marks.values_list("image", "value")
        )
