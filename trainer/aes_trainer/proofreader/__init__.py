"""Trains the proofreader's tagger."""
