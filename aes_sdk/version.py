"""The release's number. Caches of learned prompts are keyed by it."""

__version__ = "0.7.0"
