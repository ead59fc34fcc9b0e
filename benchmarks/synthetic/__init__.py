"""Large synthetic libraries: real rows, with vectors mixed from real ones. See docs/consensus-results.md."""
