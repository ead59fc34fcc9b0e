"""Work that follows an update or a decision, and that neither waits for."""

from cbvir import leases
from taxonomy import seeding, votes
from taxonomy.decisions import filling
from taxonomy.naming import by_looks, evidence, renewing
from taxonomy.pipeline import settling
from taxonomy.review import examining


def are_waiting() -> bool:
    return (
        by_looks.unnamed().exists()
        or renewing.outdated(evidence.Common()).exists()
        or votes.are_waiting()
        or filling.waiting().exists()
        or settling.unsettled().exists()
        or examining.waiting().exists()
        or seeding.are_waiting()
    )


def finish() -> None:
    """In turns, so that seeding a large vocabulary does not keep a new category without a name."""
    with leases.exclusive("chores under way", wait=True):
        is_busy = True
        while is_busy:
            filling.finish()
            settling.settle_the_rest()
            if votes.are_waiting():
                votes.catch_up()
            renewing.renew()
            by_looks.name_the_unnamed()
            is_busy = seeding.seed_some() | examining.examine_some()
