"""How the taxonomy hears of marks."""

from django.dispatch import Signal

# What a session teaches has changed. Sent inside that transaction.
teaching_changed = Signal()

# A command has recorded marks, and returns when the receivers have.
import_finished = Signal()
