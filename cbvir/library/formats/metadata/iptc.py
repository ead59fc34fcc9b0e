"""IPTC's older records (IIM)."""

from codecs import utf_8_decode
from collections import defaultdict

from cbvir.library.formats.metadata import values

_TITLE, _KEYWORDS, _DATE, _TIME, _CREATOR, _HEADLINE, _RIGHTS, _CAPTION = 5, 25, 55, 60, 80, 105, 116, 120
_APPLICATION, _CHARACTER_SET, _UTF8 = 2, (1, 90), b"\x1b%G"
_REFERENCE, _CREDIT = 103, 110
_PLACE = (92, 90, 95, 101)  # sublocation, city, state, country


def read(data: bytes) -> values.Metadata:
    datasets, decode = _datasets(data), values.Decoder()
    says_utf8 = _UTF8 in datasets[_CHARACTER_SET]

    def texts(number: int) -> list[str]:
        found = datasets[_APPLICATION, number][: values.MOST_KEYWORDS]
        # Writers cut UTF-8 at a length in bytes. Without `final`, half a last letter is dropped.
        return [values.clean(utf_8_decode(value, "replace")[0] if says_utf8 else decode(value)) for value in found]

    def text(number: int) -> str:
        return values.joined(texts(number))

    return values.Metadata(
        caption=values.written_by_a_person(text(_CAPTION)),
        title=values.written_by_a_person(text(_TITLE)) or text(_HEADLINE),
        creator=text(_CREATOR),
        credit=text(_CREDIT),
        rights=text(_RIGHTS),
        reference=text(_REFERENCE),
        place=values.joined(map(text, _PLACE)),
        taken=values.moment(f"{text(_DATE)} {text(_TIME)}"),
        keywords=tuple(texts(_KEYWORDS)),
        encoding_guessed=decode.has_guessed,
    )


def _datasets(data: bytes) -> dict[tuple[int, int], list[bytes]]:
    """The values by record and dataset number, as far as the data is sound."""
    datasets = defaultdict(list)
    position = 0
    while position + 5 <= len(data) and data[position] == 0x1C:
        start, length = position + 5, int.from_bytes(data[position + 3 : position + 5])
        if length & 0x8000:  # the length of a longer length
            start += length & 0x7FFF
            length = int.from_bytes(data[position + 5 : start])
        datasets[data[position + 1], data[position + 2]].append(data[start : start + length])
        position = start + length
    return datasets
