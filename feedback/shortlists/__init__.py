"""What a person keeps: shortlists, links that share them, and saved searches."""
