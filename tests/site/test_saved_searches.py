import pytest

from cbvir.library.models import Image
from tests.support.rows import add_images, add_subjects, subject_vectors
from tests.support.searching import answer, honest, start

SAVED = "/api/v1/saved-searches/"


def save(client, state):
    return f"{SAVED}{client.post(SAVED, {'session': state['id'], 'name': 'Watch'}).json()['id']}/"


def new(client, url):
    return {image["id"] for image in client.get(f"{url}new/").json()["results"]}


@pytest.fixture
def ann(person, api):
    return api(person("ann"))


def test_only_later_matches_that_its_owner_may_see_are_new(ann, hide, person, api):
    url = save(ann, start(ann, examples=add_subjects()[0][:2]))
    assert new(ann, url) == set()
    fitting = add_images(subject_vectors(0, 3, seed=1))
    add_images(subject_vectors(1, 3, seed=1))
    add_images(subject_vectors(0, 2, seed=2), source="secret")
    hide("secret")
    assert new(ann, url) == set(fitting)

    ann.post(f"{url}seen/", {"newest": fitting[1]})
    assert new(ann, url) == {fitting[2]}
    ann.post(f"{url}seen/", {})
    assert new(ann, url) == set()
    assert api(person("root", "admin")).get(f"{url}new/").status_code == 404


def test_a_search_made_of_marks_alone_finds_more_of_their_kind(ann):
    wanted, state = add_subjects()[2], start(ann, page_size=30)
    for _ in range(2):
        state = answer(ann, state, honest(state, wanted))
    url = save(ann, state)
    fitting, _ = (add_images(subject_vectors(subject, 3, seed=1)) for subject in (2, 3))
    assert new(ann, url) == set(fitting)


def test_a_picture_that_was_still_waiting_is_new_once_it_is_read(ann):
    slow, _ = add_images(subject_vectors(0, 2), ["misc/a.jpg", "in/b.jpg"])
    picture = Image.objects.get(pk=slow).picture
    Image.objects.filter(pk=slow).update(picture="")
    url = save(ann, start(ann, text="size:>=40px orientation:landscape folder:in"))
    Image.objects.filter(pk=slow).update(picture=picture)
    location = Image.objects.get(pk=slow).location
    location.path = "in/a.jpg"
    location.save()
    assert new(ann, url) == {slow}
