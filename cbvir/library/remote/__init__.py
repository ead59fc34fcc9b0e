"""Pictures on the web: lists of URLs, and IIIF. See docs/sources.md."""
