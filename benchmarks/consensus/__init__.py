"""Compares the consensus methods. See docs/consensus-results.md."""
