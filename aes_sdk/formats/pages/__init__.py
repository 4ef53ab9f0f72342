"""HTML pages for people to read."""
