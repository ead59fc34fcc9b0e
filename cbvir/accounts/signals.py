"""How the rooms above hear of changes to people and to what they may see. Each is sent inside the transaction."""

from django.dispatch import Signal

# `user`: whatever could tell who they were must go. What their marks taught the library stays.
person_erased = Signal()

# A collection was opened or closed, or a source moved to another.
access_changed = Signal()
