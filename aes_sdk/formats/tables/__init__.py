"""Tables of essays, and which column holds what."""
