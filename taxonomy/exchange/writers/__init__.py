"""Writes a snapshot in each format. The same snapshot always gives the same bytes."""
