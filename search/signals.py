"""How the rooms above hear about copies. Each is sent inside the transaction."""

from django.dispatch import Signal

# `ids`: images that have joined or left a stack.
stacks_changed = Signal()

# `actor`, `ruling`, `kept` and `hidden`: a curator has kept one image in place of others.
duplicates_hidden = Signal()

# `actor` and `ruling`: that was undone.
duplicates_restored = Signal()
