"""The default consensus method: a mixture model over ballots. See docs/consensus.md."""

from taxonomy.consensus.default.method import DefaultMethod

__all__ = ["DefaultMethod"]
