"""Times each feature as a page, an API call and a command, in a synthetic library. See docs/performance.md."""
