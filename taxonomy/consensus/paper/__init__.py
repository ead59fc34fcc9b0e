"""The method of the semantic-structure paper. docs/consensus-paper.md maps its equations to these functions."""

from taxonomy.consensus.paper.method import PaperMethod

__all__ = ["PaperMethod"]
