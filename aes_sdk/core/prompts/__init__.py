"""Prompts: their references, the fit to them, and their files."""
