"""Every word that a page shows can be translated."""

import re
from pathlib import Path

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
