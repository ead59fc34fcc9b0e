"""What a picture looks like from afar: its colours, where they lie, and its outlines. Every image gets these."""
