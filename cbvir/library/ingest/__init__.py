"""The stages from a file to a thumbnail: scan, describe, decode. See docs/sources.md."""
