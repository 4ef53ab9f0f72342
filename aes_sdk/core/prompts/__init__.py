"""Prompts: a Definition is analysed, cross-validated and fitted, and kept in a store."""
