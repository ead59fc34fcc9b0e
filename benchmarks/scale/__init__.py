"""Feedback rounds over HTTP in a large library, beside bare scans of its vectors. See docs/performance.md."""
