"""The method of the semantic-structure paper. docs/methods.md maps its equations to these functions."""

from taxonomy.consensus.paper.method import PaperMethod

__all__ = ["PaperMethod"]
