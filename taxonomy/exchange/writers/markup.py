import re

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """Without the characters that no XML file may hold, escaped or not."""
    return _NOT_IN_XML.sub("\ufffd", text)
