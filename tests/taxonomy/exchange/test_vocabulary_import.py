import pytest
from rdflib import RDF, SKOS, Graph
from rdflib.compare import isomorphic

from cbvir.library.models import Image
from cbvir.models import Event
from feedback.models import Mark
from taxonomy import decisions
from taxonomy.models import Category, Decision
from tests.support.categories import categories
from tests.support.rows import add_images, subject_vectors

# Two parents, a link that others imply, namesakes, and texts that each syntax must escape.
THESAURUS = r'''
@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <https://thesaurus.test/> .
:animals a s:Concept; s:prefLabel "Animals"; s:narrower :pets, :cats, :jaguar .
:pets a s:Concept; s:prefLabel "=1+1"; s:broader :animals; s:narrower :cats .
:cats a s:Concept; s:prefLabel "<b>x</b>"; s:altLabel "猫", "a \"b\" \\"; s:broader :animals, :pets;
    s:definition """One line
and "another\"""" .
:jaguar a s:Concept; s:prefLabel "Jaguar"; s:broader :animals .
:cars a s:Concept; s:prefLabel "Cars"; s:narrower :car .
:car a s:Concept; s:prefLabel "Jaguar"; s:broader :cars .
'''


def concepts_of(data, format):
    """Without the scheme, which is each library's own."""
    graph = Graph().parse(data=data, format=format)
    for scheme in list(graph.subjects(RDF.type, SKOS.ConceptScheme)):
        graph.remove((scheme, None, None)).remove((None, None, scheme))
    return graph


def outline():
    found = categories()
    names = {category["id"]: category["name"] for category in found}
    return sorted((c["name"], [names[parent] for parent in c["parents"]], c["images"]) for c in found)


def test_skos_in_and_out_is_the_same_graph(upload, export):
    assert upload("a.ttl", THESAURUS).json()["counts"]["new"] == 6
    categories()
    assert isomorphic(concepts_of(export("turtle"), "turtle"), concepts_of(THESAURUS, "turtle"))
    assert isomorphic(Graph().parse(data=export("jsonld"), format="json-ld"), Graph().parse(data=export("turtle")))


@pytest.mark.parametrize("kind", ["turtle", "jsonld"])
def test_skos_out_and_in_again_is_the_same_graph(upload, export, curator, kind):
    first = upload("a.csv", "name,parent,synonyms\nFrance|Paris,,Lutèce\nTexas|Paris,,\nCities,,\nRome,Cities;Texas,\n")
    out = export(kind)
    assert upload("a", out, format=kind).json()["counts"]["unchanged"] == 6

    decisions.undo(curator, first.json()["decision"])
    assert categories() == []
    assert upload("a", out, format=kind).json()["counts"]["new"] == 6
    assert export(kind) == out


def test_a_dry_run_says_what_the_import_does_and_changes_nothing(upload):
    upload("a.txt", "Animals\n")
    before = (Category.objects.count(), Decision.objects.count(), Event.objects.count())
    preview = upload("b.txt", "Animals\n\t{fauna}\n\tCats\n", dry_run=True).json()
    assert [(row["name"], row["effect"]) for row in preview["categories"]] == [("Animals", "updated"), ("Cats", "new")]
    assert (Category.objects.count(), Decision.objects.count(), Event.objects.count()) == before
    assert upload("b.txt", "Animals\n\t{fauna}\n\tCats\n").json()["counts"] == preview["counts"]
    assert outline() == [("Animals", [], []), ("Cats", ["Animals"], [])]


@pytest.mark.parametrize(
    ("name", "text", "fields"),
    [
        ("a.csv", "name,parent\nA,B\nB,A\n", {}),
        ("a.csv", "name\n", {}),
        ("a.csv", "name,synonyms\nA,\nB," + "x" * 300, {}),
        ("a.txt", "", {}),
        ("a.txt", "A", {"dryrun": True}),
        ("a.txt", "A", {"format": "owl"}),
        ("a.json", '{"categories": []}', {}),
        ("a.ttl", '<a:a> <http://www.w3.org/2004/02/skos/core#prefLabel> "\\uD800"; a <' + SKOS.Concept + "> .", {}),
    ],
)
def test_a_bad_import_is_refused_whole(upload, name, text, fields):
    assert upload(name, text, **fields).status_code == 400
    assert not Category.objects.exists()


@pytest.fixture
def promote(api, curator):
    add_images(
        subject_vectors(0, 5), ["Trips/Rome/1.jpg", "Trips/Rome/2.jpg", "Trips/Oslo/3.jpg", "A|B/4.jpg", "5.jpg"]
    )
    return lambda **body: api(curator).post("/api/v1/vocabulary/promote/", {"kind": "folders"} | body)


ROME, TRIPS = ["Trips/Rome/1.jpg", "Trips/Rome/2.jpg"], ["Trips/Oslo/3.jpg", "Trips/Rome/1.jpg", "Trips/Rome/2.jpg"]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"min_images": 2}, [("Rome", ["Trips"], ROME), ("Trips", [], TRIPS)]),
        ({"levels": 1}, [("A|B", [], ["A|B/4.jpg"]), ("Trips", [], TRIPS)]),
        ({"under": "trips/"}, [("Oslo", [], ["Trips/Oslo/3.jpg"]), ("Rome", [], ROME)]),
        ({"dry_run": True}, []),
    ],
)
def test_folders_become_categories_with_their_pictures(promote, choice, expected):
    assert promote(**choice).status_code == 200
    assert outline() == expected


def test_keywords_keep_their_hierarchy_and_a_second_promotion_adds_nothing(promote):
    Image.objects.filter(location__path="5.jpg").update(keywords=["Sports|Rowing", "x" * 300])
    Image.objects.filter(location__path="A|B/4.jpg").update(keywords=["sports"])
    assert "left out" in promote(kind="keywords").json()["notes"][0]
    assert outline() == [("Rowing", ["sports"], ["5.jpg"]), ("sports", [], ["5.jpg", "A|B/4.jpg"])]
    assert promote(kind="keywords").json()["decision"] is None


def test_a_closed_collection_gives_names_only_to_those_who_see_and_name_it(promote, close, api, person):
    add_images(subject_vectors(1, 1), ["Secret/6.jpg"], source="scans")
    close("scans")
    admin = api(person("ada", "admin"))
    assert "Secret" not in promote().content.decode()
    assert promote(source="scans").content == promote(source="nones").content.replace(b"nones", b"scans")
    assert "Secret" not in admin.post("/api/v1/vocabulary/promote/", {"kind": "folders"}).content.decode()
    assert (
        "Secret" in admin.post("/api/v1/vocabulary/promote/", {"kind": "folders", "source": "scans"}).content.decode()
    )


def test_a_curator_imports_marks_on_the_pictures_that_they_see(upload, close):
    add_images(subject_vectors(0, 1), ["a.jpg"])
    (secret,) = add_images(subject_vectors(1, 1), ["b.jpg"], source="scans")
    close("scans")

    def send(row, **fields):
        return upload("marks.csv", f"user,label,image\n{row}", to="feedback", **fields)

    assert [send(f"cora,Cats,{image}").status_code for image in ("b.jpg", secret)] == [400, 400]
    assert send("new,Cats,a.jpg", create_users=True).status_code == 403
    assert (send("cora,Cats,a.jpg", dry_run=True).json()["marks"], Mark.objects.count()) == (1, 0)
    assert (send("cora,Cats,a.jpg").json()["marks"], Mark.objects.count()) == (1, 1)
