"""IPTC's older records (IIM)."""

from collections import defaultdict

from cbvir.library.formats.metadata import values

_TITLE, _KEYWORDS, _DATE, _TIME, _CREATOR, _HEADLINE, _RIGHTS, _CAPTION = 5, 25, 55, 60, 80, 105, 116, 120
_REFERENCE, _CREDIT = 103, 110
_PLACE = (92, 90, 95, 101)  # sublocation, city, state, country


def read(data: bytes) -> values.Metadata:
    datasets = _datasets(data)

    def texts(number: int) -> list[str]:
        return [values.clean(values.decoded(value)) for value in datasets[number][: values.MOST_KEYWORDS]]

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
    )


def _datasets(data: bytes) -> dict[int, list[bytes]]:
    """The values of the application record, by dataset number, as far as the data is sound."""
    datasets = defaultdict(list)
    position = 0
    while position + 5 <= len(data) and data[position] == 0x1C:
        start, length = position + 5, int.from_bytes(data[position + 3 : position + 5])
        if length & 0x8000:  # the length of a longer length
            start += length & 0x7FFF
            length = int.from_bytes(data[position + 5 : start])
        if data[position + 1] == 2:
            datasets[data[position + 2]].append(data[start : start + length])
        position = start + length
    return datasets
