"""Refusals: failures whose message is a sentence for the user. Pages, API and commands each show them their way."""

from collections.abc import Callable


class Refusal(Exception):
    """The sentence is translated, and then the `values` fill its `{fields}`. `makemessages` collects it."""

    status = 400
    code = "refused"
    translate: Callable[[str], str] = str  # Django's, once it is set up: the mathematics refuses too, and imports none

    def __init__(self, sentence: str, /, **values: object) -> None:
        sentence = Refusal.translate(sentence)
        super().__init__(sentence.format(**values) if values else sentence)


class Invalid(Refusal):
    code = "invalid"


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    status = 404
    code = "not_found"


class Conflict(Refusal):
    status = 409
    code = "conflict"


class Unavailable(Refusal):
    """Something that the request needs is not ready, such as the model. The same request may work later."""

    status = 503
    code = "unavailable"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


def database_trouble(error: Exception) -> Unavailable:
    """For whoever runs a command."""
    cause = str(error).strip().partition("\n")[0]
    return Unavailable(f"The database cannot be used: {cause}. Check that its disk has room, and DATABASE_URL if set.")
