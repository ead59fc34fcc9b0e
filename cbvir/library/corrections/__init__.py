"""Curators' corrections of captions, credits and the like. They live in the database. See docs/corrections.md."""
