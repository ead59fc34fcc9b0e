"""Copies, which are stacked without asking, and near duplicates, which a curator rules on."""
