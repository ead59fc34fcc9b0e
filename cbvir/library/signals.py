"""How the rooms above hear of the library's changes."""

from django.dispatch import Signal

# `ids`: images with a new or changed thumbnail. Sent inside the transaction that stores it.
pictures_changed = Signal()

# `ids`: images that an admin purged. Sent inside that transaction.
images_purged = Signal()

# A command has finished indexing, and returns when the receivers have.
ingest_finished = Signal()
