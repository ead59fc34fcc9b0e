import io
import json
import select
import socket

import pytest

from cbvir.errors import Invalid
from taxonomy.exchange import readers
from taxonomy.exchange.readers import keyword_list, skos, table

SKOS = "http://www.w3.org/2004/02/skos/core#"
PREFIXES = f"@prefix s: <{SKOS}> . @prefix x: <http://www.w3.org/2008/05/skos-xl#> . @prefix : <urn:test:> .\n"
RDF_XML = """<?xml version="1.0"?>{doctype}
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
<s:Concept r:about="urn:test:cat"><s:prefLabel>Cats{entity}</s:prefLabel></s:Concept></r:RDF>"""


def parents(vocabulary):
    vocabulary.check_hierarchy()
    terms = vocabulary.terms.values()
    return sorted((term.name, sorted(vocabulary.terms[key].name for key in term.parents)) for term in terms)


def term(vocabulary, name):
    (found,) = (term for term in vocabulary.terms.values() if term.name == name)
    return found


def turtle(text, language="en"):
    return skos.read((PREFIXES + text).encode(), "turtle", language)


def test_a_keyword_list_has_levels_synonyms_and_unexported_keywords():
    vocabulary = keyword_list.read("\ufeff[Who]\r\n\tCats\r\n\t\tTigers\t\r\n\t\t{félins}\r\n\r\nFood\r\n".encode())
    assert parents(vocabulary) == [("Cats", ["Who"]), ("Food", []), ("Tigers", ["Cats"]), ("Who", [])]
    assert term(vocabulary, "Cats").synonyms == ["félins"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"\t\tCats", "more than one tab"),
        (b"    Cats", "spaces"),
        (b"{fauna}", "synonym"),
        (b"Cats\tAnimals", "columns"),
        (b"Caf\xe9s", "UTF-8"),
        (b"[]", "empty"),
        (b"x" * 201, "limit"),
    ],
)
def test_a_doubtful_line_of_a_keyword_list_is_named(line, cause):
    with pytest.raises(Invalid, match=f"Line 2.*{cause}"):
        keyword_list.read(b"Animals\n" + line)


@pytest.mark.parametrize(
    "text",
    [
        "name,parent\nCats,Animals;Pets\nAnimals,\nPets,\n",
        "Category;Broader\nCats;animals\nCats;Pets\nAnimals;\n",
        "id,name,parent\n1,Animals,\n2,Cats,1.0\n2,Cats,3.0\n3,Pets,\n",
        "name,parent\nAnimals|Cats,Pets\n",
        "name,parent\nAnimals|Cats,Pets\nAnimals|Cats,\n",
    ],
)
def test_a_table_gives_parents_by_name_id_or_path(text):
    assert parents(table.read(text.encode())) == [("Animals", []), ("Cats", ["Animals", "Pets"]), ("Pets", [])]


def test_a_parent_without_a_row_is_pointed_out():
    assert "Animls" in table.read(b"name,parent\nAnimals,\nCats,Animls\n").notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name,parent\n1,Animals,\n2,Cats,7\n", "Row 3: No row"),
        ("id,name\n1,Animals\n1,Cats\n", "Row 3: .*same id"),
        ("name,parent\nFrance|Paris,\nTexas|Paris,\nLouvre,Paris\n", "Row 4: Several"),
        ("name,description\nBank,Of a river\nBank,For money\n", "Row 3: .*differently"),
        ("name,parent\nA,B\nB,A\n", "under itself: (A > B > A|B > A > B)"),
        ("name,parent\n" + "".join(f"n{n + 1},n{n}\n" for n in range(40)), "32 levels"),
        ("name,label\nA,B\n", "both give"),
        ("parent\nA\n", "no column named name"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        parents(table.read(text.encode()))


def test_skos_links_may_point_either_way_and_labels_may_be_resources():
    vocabulary = turtle("""
        :a a s:Concept; s:prefLabel "Animals"; s:narrower :c .
        :c x:prefLabel [x:literalForm "Cats"]; s:broader <#pets>, :elsewhere; s:scopeNote "Tame ones" .
        <#pets> s:prefLabel "Pets" .
        :old a s:Concept; s:prefLabel "Beasts"; <http://www.w3.org/2002/07/owl#deprecated> true .""")
    assert parents(vocabulary) == [("Animals", []), ("Cats", ["Animals", "Pets"]), ("Pets", [])]
    assert (term(vocabulary, "Cats").uri, term(vocabulary, "Pets").uri) == ("urn:test:c", "")
    assert term(vocabulary, "Cats").description == "Tame ones"
    assert len(vocabulary.notes) == 2


@pytest.mark.parametrize(("language", "words"), [("en", ["Cats", "Moggies"]), ("de-AT", ["Katzen", "Miezen"])])
def test_skos_labels_are_taken_in_one_language(language, words):
    text = ':c a s:Concept; s:prefLabel "Katzen"@de, "Cats"@en-GB; s:altLabel "Miezen"@de, "Moggies"@en .'
    (cats,) = turtle(text, language).terms.values()
    assert [cats.name, *cats.synonyms] == words


@pytest.fixture
def address():
    """Of a listener that nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.setdefaulttimeout(1)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/context"
        socket.setdefaulttimeout(None)
        assert select.select([listener], [], [], 0)[0] == []


def test_no_json_ld_context_is_fetched(address, tmp_path):
    (tmp_path / "context.json").write_text('{"@context": {}}')
    for place in (address, (tmp_path / "context.json").as_uri()):
        for document in (
            {"@context": place},
            {"@context": [{}, [place]]},
            {"@context": {"@import": place}},
            {"@context": {"t": {"@id": "urn:test:t", "@context": place}}, "t": {"@id": "urn:test:a"}},
            [{"@graph": [{"@context": place, "@id": "urn:test:a"}]}],
        ):
            with pytest.raises(Invalid, match="nothing is fetched"):
                skos.read(json.dumps(document).encode(), "jsonld", "en")
        assert_nothing_is_read(json.dumps(place).encode(), "jsonld")
        assert_nothing_is_read(place.encode(), "turtle")


def assert_nothing_is_read(data, format):
    with pytest.raises(Invalid, match="not valid"):
        skos.read(data, format, "en")


def test_no_xml_entity_is_fetched(address, tmp_path):
    (tmp_path / "other.txt").write_text(" of another file")
    entities = f'<!ENTITY a SYSTEM "{address}"><!ENTITY b SYSTEM "{(tmp_path / "other.txt").as_uri()}"><!ENTITY c "!">'
    text = RDF_XML.format(doctype=f'<!DOCTYPE r:RDF SYSTEM "{address}" [{entities}]>', entity="&a;&b;&c;")
    assert parents(skos.read(text.encode(), "rdfxml", "en")) == [("Cats!", [])]


@pytest.mark.parametrize("format", ["turtle", "jsonld", "rdfxml"])
@pytest.mark.parametrize("data", [b"<a> <b", b"\xff\xfe\0", b"[" * 5000])
def test_a_broken_file_gets_a_sentence(format, data):
    with pytest.raises(Invalid):
        skos.read(data, format, "en")


def test_the_suffix_tells_the_format_unless_one_is_given():
    assert parents(readers.read(io.BytesIO(b"name\nCats"), "A.CSV")) == [("Cats", [])]
    assert parents(readers.read(io.BytesIO(b"name\nCats"), "a.txt", "table")) == [("Cats", [])]
    with pytest.raises(Invalid, match="Choose one"):
        readers.read(io.BytesIO(b"Cats"), "a.doc")


def test_a_concept_that_is_its_own_broader_one_is_a_top_concept():
    vocabulary = turtle(':a s:prefLabel "Animals" ; s:broader :a . :c s:prefLabel "Cats" ; s:broader :a .')
    assert parents(vocabulary) == [("Animals", []), ("Cats", ["Animals"])]
