"""A large library's vectors as files in the home, which all its processes share. They are derived, and rebuildable."""
