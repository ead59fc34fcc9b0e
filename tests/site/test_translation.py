"""Every word that a page shows can be translated."""

import re
import struct
from itertools import accumulate
from pathlib import Path

from django.utils import translation

from cbvir.errors import Invalid

ROOT = Path(__file__).parents[2]
ROOMS = ("cbvir", "search", "feedback", "taxonomy")
NOT_PROSE = re.compile(
    r"{% blocktranslate.*?{% endblocktranslate %}|{#.*?#}|{%.*?%}|{{.*?}}|<(code|kbd)\b.*?</\1>|&\w+;|\bcbvir\b|\?\w+=",
    re.S,
)
ADDRESS = re.compile(r"\S*[/:]\w\S*")
SPOKEN_ATTRIBUTE = re.compile(r'\s(?:aria-label|title|placeholder|alt)="([^"]*)"')


def untranslated(template):
    markup = NOT_PROSE.sub("\0", template)
    texts = [*SPOKEN_ATTRIBUTE.findall(markup), *re.split(r"<[^>]*>|\0", markup)]
    return [text.strip() for text in texts if re.search(r"[A-Za-z]{2}", text) and not ADDRESS.fullmatch(text)]


def test_the_check_tells_bare_words_from_wrapped_ones():
    template = '<p title="Hint">{% translate "Kept" %} bare <code>cbvir serve</code> {{ name }}</p>'
    assert untranslated(template) == ["Hint", "bare"]


def test_no_template_holds_a_bare_word():
    templates = [path for room in ROOMS for path in (ROOT / room).glob("**/templates/**/*.html")]
    assert len(templates) > 100
    assert {path.name: bare for path in templates if (bare := untranslated(path.read_text()))} == {}


def test_no_script_holds_a_bare_sentence():
    sentence = re.compile(r'(?<!gettext\()(?<!\.", )["`]([A-Z][a-z]+ [a-z][^"`]*)["`]')
    scripts = [path for room in ROOMS for path in (ROOT / room).glob("**/static/**/*.js")]
    assert len(scripts) > 10
    assert {path.name: bare for path in scripts if (bare := sentence.findall(path.read_text()))} == {}


def test_a_catalogue_reaches_pages_and_refusals_and_leaves_typed_text_alone(person, visit, settings, tmp_path):
    catalogue = {"Shortlists": "Merklisten", "There is no image {image_id}.": "Bild {image_id} gibt es nicht."}
    catalogue |= {"The name": "Der Name", "{what} cannot be empty.": "{what} fehlt."}
    (folder := tmp_path / "de" / "LC_MESSAGES").mkdir(parents=True)
    (folder / "django.mo").write_bytes(compiled(catalogue))
    settings.LOCALE_PATHS, settings.LANGUAGES = [tmp_path], [("en-gb", "English"), ("de", "German")]
    ann = visit(person("ann"))
    with translation.override(None):  # a request leaves its language active
        german = ann.get("/images/7/", headers={"Accept-Language": "de"}).text
        assert "Merklisten" in german
        assert "Bild 7 gibt es nicht." in german
        assert "Der Name fehlt." in ann.post("/shortlists/", headers={"Accept-Language": "de"}).text
    assert "There is no image 7." in ann.get("/images/7/").text
    assert str(Invalid("No {name}.", name="{name} 100%")) == "No {name} 100%."


def compiled(catalogue):
    """As GNU gettext's .mo format lays it out: a header, two tables of lengths and offsets, and the texts."""
    texts = [text.encode() for text in (*catalogue, *catalogue.values())]
    offsets = accumulate((len(text) + 1 for text in texts), initial=28 + 8 * len(texts))
    header = struct.pack("<7I", 0x950412DE, 0, len(catalogue), 28, 28 + 8 * len(catalogue), 0, 0)
    tables = b"".join(struct.pack("<2I", len(text), offset) for text, offset in zip(texts, offsets, strict=False))
    return header + tables + b"\0".join([*texts, b""])
