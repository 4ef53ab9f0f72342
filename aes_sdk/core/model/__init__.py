"""A model bundle on disk, and running it."""
