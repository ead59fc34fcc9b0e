"""How well each way to ask finds what it should."""
