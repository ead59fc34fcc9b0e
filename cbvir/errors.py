"""Refusals: failures whose message is a sentence for the user. Pages, API and commands each show them their way."""


class Refusal(Exception):
    status = 400
    code = "refused"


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
