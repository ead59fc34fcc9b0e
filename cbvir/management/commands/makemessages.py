from django.core.management.commands import makemessages

REFUSALS = ("Refusal", "Invalid", "Forbidden", "NotFound", "Conflict", "Unavailable", "TooLarge", "Mistake")
KEYWORDS = (*REFUSALS, "one_line:2")


class Command(makemessages.Command):
    """Django's command, which also collects the sentences of refusals."""

    xgettext_options = [*makemessages.Command.xgettext_options, *(f"--keyword={name}" for name in KEYWORDS)]
