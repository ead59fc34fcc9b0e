"""Work that follows an update or a decision, and that neither waits for."""

from taxonomy.naming import by_looks


def are_waiting() -> bool:
    return by_looks.unnamed().exists()


def finish() -> None:
    by_looks.name_the_unnamed()
