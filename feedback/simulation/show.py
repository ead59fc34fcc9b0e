"""Sets the crowd going. These run in a library that holds nothing else: see `feedback.evaluation.own_library`."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.management import call_command

from cbvir.accounts.models import Role, User
from cbvir.commands import say
from cbvir.errors import Invalid
from cbvir.library.scope import Scope
from feedback.evaluation.folder import folders_of
from feedback.signals import import_finished
from feedback.simulation import people, subjects
from search import index
from search.space import Ids


@dataclass(frozen=True)
class Script:
    searches: int  # for each subject
    seed: int


def play_at_once(script: Script) -> None:
    """Returns when the categories reflect every search."""
    _play(_subjects(), script, 0)
    import_finished.send(Script)


def play_on_site(script: Script, pause: float, port: int, browser: bool) -> None:
    """Serves until it is stopped. The crowd waits for its audience."""
    wanted = _subjects()

    def when_watched() -> None:
        while not User.objects.filter(role=Role.ADMIN).exists():
            time.sleep(0.5)
        _play(wanted, script, pause)
        say("The crowd has finished. The site stays up until Ctrl-C.")

    say("The crowd starts once you have chosen a name and a password. Then open Categories, and watch.")
    threading.Thread(target=when_watched, name="crowd", daemon=True).start()
    call_command("serve", port=port, browser=browser)


def _subjects() -> list[Ids]:
    space = index.embeddings(Scope())
    if len(wanted := subjects.of_folders(space.ids, folders_of(space.ids))) > 1:
        say(f"A simulated crowd will search for what is in {len(wanted)} sub-folders, without naming them.")
    elif len(wanted := subjects.of_looks(space)) > 1:
        say(f"The pictures are not sorted, so a simulated crowd will search for {len(wanted)} groups that look alike.")
    else:
        raise Invalid(f"A crowd needs more pictures: at least two kinds, with {subjects.SMALLEST} of each.")
    return wanted


def _play(wanted: Sequence[Ids], script: Script, pause: float) -> None:
    for done in people.play(wanted, script.searches, script.seed):
        if done % len(wanted) == 0:
            say(f"{done:,} of {len(wanted) * script.searches:,} simulated searches are done.")
        time.sleep(pause)
