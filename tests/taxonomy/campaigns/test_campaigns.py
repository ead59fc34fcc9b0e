import csv
import io
import json

import numpy as np
import pytest
from django.core.management import call_command

from cbvir.accounts.models import OPERATOR, Collection, Group
from cbvir.accounts.signals import person_erased
from cbvir.errors import Invalid
from cbvir.library.models import LIBRARY_REVISION, Image, Source
from cbvir.models import Event
from cbvir.revisions import advance
from feedback import standing
from feedback.models import Mark, Session
from taxonomy import decisions
from taxonomy.campaigns import labelling, marks
from taxonomy.campaigns.models import Campaign, ModelVoter
from taxonomy.models import Category, Contributor
from taxonomy.pipeline import run
from tests.support import searching
from tests.support.campaigning import CAMPAIGNS, answer_all, answer_grid, labels_of, listed, send, start, start_audit
from tests.support.categories import categories, holding
from tests.support.rows import add_images, add_subjects, subject_vectors


@pytest.fixture
def subjects(library):
    return add_subjects(4, 60)


@pytest.fixture
def truth(subjects):
    return {image: word for word, own in zip(("cat", "dog", "none", "none"), subjects, strict=True) for image in own}


@pytest.fixture
def curator(person, api):
    return api(person("cleo", "curator"))


@pytest.fixture
def members(person, api):
    return [api(person(name)) for name in ("ann", "bob", "eve")]


def members_of(name):
    return next(category["members"] for category in categories() if category["name"] == name)


def test_a_noisy_crowd_labels_everything_from_a_part_and_the_labels_become_categories(
    subjects, truth, curator, members
):
    url, rng = start(curator, ["cat", "dog"]), np.random.default_rng(0)
    asked = answer_all(members, url, lambda i: rng.choice(["cat", "dog", "none"]) if rng.random() < 0.1 else truth[i])

    report, labels = curator.get(url).json(), labels_of(curator, url)
    assert (report["status"], report["answers"], report["progress"]) == ("sure", len(asked), 1)
    assert len(asked) < 0.2 * 3 * len(truth)
    assert np.mean([labels[image]["label"] == word for image, word in truth.items()]) > 0.97
    assert {image for image, row in labels.items() if row["state"] == "answered"} == set(asked)
    assert members_of("cat") == {image for image, row in labels.items() if row["label"] == "cat"}
    before = categories()
    run.rebuild(OPERATOR)
    assert categories() == before
    for session in Session.objects.all():
        assert {(m.image_id, m.value) for m in standing.replay(session)} == set(
            session.marks.values_list("image", "value")
        )


def test_unsure_is_not_no_and_a_lone_slip_gets_a_second_look(subjects, curator):
    cats, url = subjects[0], start(curator, ["cat"], examples={"cat": subjects[0][:1]})
    send(curator, url, {cats[1]: "unsure", cats[2]: "no"})
    asked = answer_all([curator], url, lambda image: "yes" if image in cats else "no")

    labels = labels_of(curator, url)
    assert (labels[cats[1]]["label"], labels[cats[1]]["state"]) == (None, "unsure")
    assert list(Mark.objects.filter(image=cats[1]).values_list("value", flat=True)) == ["unsure"]
    assert (asked.count(cats[2]), labels[cats[2]]["label"]) == (1, "yes")
    assert members_of("cat") == set(cats) - {cats[1]}


def test_a_no_takes_an_image_out_of_what_searches_had_found(subjects, curator, members):
    cats = subjects[0]
    for number, member in enumerate(members):
        searching.search_for(member, cats, number, rounds=6)
    category = holding(cats)["id"]
    decisions.edit(OPERATOR, category, name="cat")
    url = start(curator, ["Cat"], about={"category": category})
    send(curator, url, {cats[5]: "no"} | dict.fromkeys(cats[6:], "yes"))
    assert members_of("cat") == set(cats) - {cats[5]}


def test_a_grid_is_kept_sent_once_and_undone(subjects, curator, members):
    url, (ann, bob, _) = start(curator, ["cat", "dog"]), members
    state = ann.post(f"{url}grids/", {"size": 3}).json()
    one, two, three = (image["id"] for image in state["images"])
    assert ann.post(f"{url}grids/").json() == state
    assert not {one, two, three} & {image["id"] for image in bob.post(f"{url}grids/").json()["images"]}
    assert send(bob, url, {one: "cat"}, grid=state["grid"]).status_code == 404

    def marks():
        return set(Mark.objects.values_list("image", "session__label", "value"))

    for _ in range(2):
        assert send(ann, url, {one: "CAT", two: "none"}, grid=state["grid"]).json()["recorded"] == 2
    first = {(one, "cat", "yes"), (two, "cat", "no"), (two, "dog", "no")}
    assert (marks(), ann.get(url).json()["your_answers"]) == (first, 2)
    assert send(ann, url, {one: "dog"}, grid=state["grid"]).status_code == 409

    later = send(ann, url, {two: "dog"}).json()["grid"]
    assert marks() == {(one, "cat", "yes"), (two, "dog", "yes")}
    assert ann.post(f"{url}undo/", {"grid": state["grid"]}).status_code == 409
    ann.post(f"{url}undo/", {"grid": later})
    assert marks() == first
    again = ann.post(f"{url}undo/", {"grid": state["grid"]}).json()
    assert ([image["answer"] for image in again["images"]], marks()) == (["cat", "none", None], set())


def test_asking_ends_at_the_budget_when_closed_and_for_somebody_who_skips_all(truth, curator, members):
    url, ann = start(curator, ["cat", "dog"], budget=20), members[0]
    assert (len(answer_all(members, url, truth.get)), ann.get(url).json()["status"]) == (20, "spent")
    curator.patch(url, {"budget": 0})
    for _ in range(2):
        assert (
            send(ann, url, {}, grid=(grid := ann.post(f"{url}grids/", {"size": 1000}).json()["grid"])).status_code
            == 200
        )
        if not ann.post(f"{url}grids/").json()["grid"]:
            break
    assert grid
    assert ann.post(f"{url}grids/").json()["grid"] is None
    assert curator.patch(url, {"closed": True}).json()["status"] == "closed"
    assert send(ann, url, {min(truth): "cat"}).status_code == 409
    assert ann.get(CAMPAIGNS).json()["results"] == []


def test_a_model_counts_as_far_as_people_bear_it_out(subjects, curator):
    """Looks say nothing of the donor, so the labels can only come from the model that knows."""
    images, rng = np.concatenate(subjects).tolist(), np.random.default_rng(0)
    donor, guess = ({image: str(rng.choice(["Ames", "Boyd"])) for image in images} for _ in range(2))
    url = start(curator, ["Ames", "Boyd"])
    for model, said in (("knows", donor), ("guesses", guess)):
        assert curator.post(f"{url}predictions/", {"model": model, "answers": listed(said)}).json() == {"recorded": 240}
    assert curator.get(url).json()["status"] == "asking"
    asked = answer_all([curator], url, donor.get)

    labels = labels_of(curator, url)
    assert {image: row["label"] for image, row in labels.items()} == donor
    assert sum(row["state"] == "answered" for row in labels.values()) == len(asked) < 120
    assert members_of("Ames") == {image for image in images if donor[image] == "Ames"}
    assert Contributor.objects.count() == 1


def test_a_model_is_no_person_and_answering_is_no_search(subjects, truth, person, api):
    admin = api(person("ada", "admin"))
    url = start(admin, ["cat", "dog"])
    admin.post(f"{url}predictions/", {"model": "net", "answers": listed(truth)})
    assert answer_grid(admin, url, truth.get)
    assert [user["name"] for user in admin.get("/api/v1/users/").json()["results"]] == ["ada"]
    assert admin.patch(f"/api/v1/users/{ModelVoter.ids()[0]}/", {"role": "admin"}).status_code == 404
    assert admin.get("/api/v1/sessions/").json()["count"] == 0


def test_predictions_in_many_parts_replace_the_earlier_ones(subjects, truth, curator, monkeypatch):
    monkeypatch.setattr(marks, "MOST_PARAMETERS", 50)
    url = start(curator, ["cat", "dog"])
    for said in (dict.fromkeys(truth, "dog"), truth):
        assert curator.post(f"{url}predictions/", {"model": "net", "answers": listed(said)}).json() == {"recorded": 240}
    yeses = Mark.objects.filter(value="yes").values_list("image", "session__label")
    assert sorted(yeses) == sorted((image, word) for image, word in truth.items() if word != "none")
    assert Event.objects.filter(action="campaign.predicted").count() > 8


def test_a_campaign_is_fitted_again_only_when_its_own_images_change(subjects, truth, curator, monkeypatch):
    url = start(curator, ["cat", "dog"])
    answer_all([curator], url, truth.get)
    assert members_of("dog") == set(subjects[1])
    fits, fit = [], labelling.label_pool
    monkeypatch.setattr(labelling, "label_pool", lambda *given: fits.append(1) or fit(*given))
    for seed in (2, 3):
        new = add_images(subject_vectors(1, 20, seed=seed))
        assert len((filed := members_of("dog")) & set(new)) > 14
        assert curator.get(url).json()["status"] == "sure"
    assert not fits
    run.rebuild(OPERATOR)
    assert members_of("dog") == filed

    Image.objects.filter(pk=subjects[1][0]).update(state=Image.State.MISSING, revision=advance(LIBRARY_REVISION))
    assert subjects[1][0] not in members_of("dog")
    assert len(fits) == 2


def test_a_campaign_can_be_about_a_folder_or_a_search_and_takes_in_new_images(subjects, truth, curator):
    shelf = add_images(subject_vectors(0, 5, seed=1), [f"shelf/{n}.jpg" for n in range(5)])
    assert set(labels_of(curator, start(curator, ["a"], about={"folder": "shelf"}))) == set(shelf)
    Image.objects.filter(pk__in=shelf).update(words=" top shelf ")
    assert set(labels_of(curator, start(curator, ["a"], about={"text": "Shelf", "matches": 5}))) == set(shelf)
    search = searching.start(curator, examples=subjects[1][:3])["id"]
    assert set(labels_of(curator, start(curator, ["b"], about={"search": search, "matches": 60}))) == set(subjects[1])

    answer_all([curator], start(curator, ["cat", "dog"], about={"images": list(truth)}), truth.get)
    new, strange = add_images(subject_vectors(1, 20, seed=2)), add_images(subject_vectors(7, 20))
    assert len(members_of("dog") & set(new)) > 14
    assert not members_of("dog") & set(strange)


def test_members_see_neither_results_nor_each_other_and_viewers_nothing(truth, curator, members, person, api):
    url, (ann, bob, _) = start(curator, ["cat", "dog"]), members
    image = answer_grid(ann, url, truth.get)[0]
    ann.post(f"{url}flags/", {"image": image, "note": "<b>upside down</b>"})
    assert curator.get(f"{url}flags/").json()["results"][0]["note"] == "<b>upside down</b>"
    assert bob.get(url).json()["your_answers"] == 0
    assert not {"people", "labels", "answers"} & set(bob.get(url).json())
    refused = [bob.get(f"{url}labels/"), bob.get(f"{url}flags/"), bob.patch(url, {}), bob.post(f"{url}predictions/")]
    refused += [bob.post(CAMPAIGNS), bob.post(f"{CAMPAIGNS}audits/"), api(person("vic", "viewer")).get(url)]
    assert {response.status_code for response in refused} == {403}

    person_erased.send(None, user=Session.objects.first().user)
    assert curator.get(f"{url}flags/").json()["results"][0]["note"] == ""
    assert "upside" not in json.dumps(list(Event.objects.values_list("data", flat=True)))


def test_hidden_collections_stay_hidden_from_members_and_curators(subjects, truth, curator, members, person, api):
    secret, insider = add_images(subject_vectors(0, 30, seed=1), source="vault"), person("ida", "curator")
    (group := Group.objects.create(name="Vault")).members.add(insider)
    (vault := Collection.objects.create(name="Vault", is_open=False)).groups.add(group)
    Source.objects.filter(name="vault").update(collection=vault)
    insider, ann, say = api(insider), members[0], (truth | dict.fromkeys(secret, "cat")).get

    url = start(insider, ["cat", "dog"], examples={"cat": [secret[0], subjects[0][0]]})
    send(insider, url, {secret[0]: "cat"})
    insider.post(f"{url}flags/", {"image": secret[0]})
    assert not set(answer_all(members, url, say)) & set(secret)
    assert ann.get(url).json()["examples"]["cat"] == [subjects[0][0]]
    assert send(ann, url, {secret[1]: "cat"}).status_code == 400
    assert set(labels_of(curator, url)) == set(truth)
    report = curator.get(url).json()
    assert (report["images"], report["labels"][0]["images"]) == (240, 60)
    assert "ida" not in [one["name"] for one in report["people"]]
    assert curator.get(f"{url}flags/").json()["results"] == []
    assert curator.get(start_audit(insider, campaign=report["id"])).json()["audit"] is None

    hidden = start(insider, ["ledger"], about={"images": secret})
    assert (ann.get(hidden).status_code, curator.get(hidden).status_code) == (404, 404)
    ledgers = decisions.create(OPERATOR, "Old ledgers", images=secret[:5])
    audit = start_audit(insider, category=ledgers.pk)  # its sample holds open pictures too
    assert [client.get(audit).status_code for client in (insider, ann, curator)] == [200, 404, 404]
    assert "ledger" not in json.dumps(ann.get(CAMPAIGNS).json())
    assert set(labels_of(curator, start(curator, ["x"]))) == set(truth)


def test_a_complete_audit_of_a_proposal_is_exact_and_does_not_approve_it(subjects, curator, members):
    cats = subjects[0]
    for number, member in enumerate(members):
        searching.search_for(member, cats, number, rounds=6)
    category, real = holding(cats)["id"], {*cats[:45], *subjects[1][:5]}
    url = start_audit(curator, category=category, size=1000, votes=2)
    assert curator.get(url).json()["audit"]["precision"] is None
    asked = answer_all(members, url, lambda image: "yes" if image in real else "no")

    report = curator.get(url).json()
    assert (report["status"], len(asked)) == ("finished", 480)
    assert report["audit"]["precision"] == dict.fromkeys(("value", "low", "high"), 45 / 60)
    assert report["audit"]["recall"] == dict.fromkeys(("value", "low", "high"), 45 / 50)
    assert Category.objects.get(pk=category).status == "proposed"


def test_an_audit_of_a_campaign_leaves_unsure_answers_out(subjects, truth, curator):
    url = start(curator, ["cat", "dog"])
    send(curator, url, truth)
    audit = start_audit(curator, campaign=curator.get(url).json()["id"], size=1000)
    corrected = dict.fromkeys(subjects[0][:12], "dog") | dict.fromkeys(subjects[2][:10], "unsure")
    answer_all([curator], audit, (truth | corrected).get)
    figures = curator.get(audit).json()["audit"]
    assert (figures["judged"], figures["precision"]["value"], figures["accuracy"]["value"]) == (230, 0.9, 0.95)
    assert members_of("cat") == set(subjects[0][12:])


@pytest.mark.parametrize(
    "body",
    [
        {"labels": []},
        {"labels": ["Cat", "cat"]},
        {"labels": ["Cat", "Cat."]},
        {"labels": ["cat", "Unsure"]},
        {"labels": [str(n) for n in range(201)]},
        {"labels": ["cat"], "target": 95},
        {"labels": ["cat"], "budget": -1},
        {"labels": ["cat"], "about": {"folder": "nowhere"}},
        {"labels": ["cat"], "examples": {"dog": [1]}},
    ],
)
def test_a_bad_campaign_is_refused_whole(subjects, curator, body):
    assert curator.post(CAMPAIGNS, body).status_code == 400
    assert not Campaign.objects.exists()
    assert not Category.objects.exists()


def test_one_person_runs_a_campaign_by_command(subjects, truth, person, tmp_path, capsys):
    def cbvir(*words):
        call_command(*map(str, words))
        return capsys.readouterr().out

    def table(*words):
        return list(csv.DictReader(io.StringIO(cbvir(*words))))

    person("ann")
    file, name = tmp_path / "answers.csv", {"cat": "=1+1"}
    number = int(cbvir("campaign", "start", "=1+1", "dog", "--example", f"=1+1={subjects[0][0]}.jpg"))
    file.write_text(f"image,answer\n{subjects[0][0]}.jpg,dog\n{subjects[0][1]}.jpg,horse\n")
    with pytest.raises(Invalid, match=r"Row 3: .*horse"):
        cbvir("campaign", "answer", number, file, "--as", "ann")
    assert not Mark.objects.exists()

    while rows := table("campaign", "next", number, "--as", "ann", "--size", 30):
        said = {row["image"]: truth[int(row["image"][:-4])] for row in rows}
        file.write_text("Image;Answer\n" + "".join(f"{path};{name.get(word, word)}\n" for path, word in said.items()))
        cbvir("campaign", "answer", number, file, "--as", "ann")
    status = json.loads(cbvir("campaign", "status", number))
    assert status["status"] == "sure"
    exported = {int(row["id"]): row["label"] for row in table("campaign", "export", number)}
    assert exported == {image: "'=1+1" if word == "cat" else word for image, word in truth.items()}
    assert len({row["image"] for row in table("feedback", "export")}) == status["answered_images"]
    cbvir("campaign", "undo", number, "--as", "ann")
    assert json.loads(cbvir("campaign", "status", number))["answers"] == status["answers"] - len(said)
