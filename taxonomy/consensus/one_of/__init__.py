"""Files images under named labels of which exactly one is right."""

from taxonomy.consensus.one_of.filing import Filing, file_images

__all__ = ["Filing", "file_images"]
