"""`cbvir ingest` beside a bare indexer on the same files and model. See docs/performance.md."""
