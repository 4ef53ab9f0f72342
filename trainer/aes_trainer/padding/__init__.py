"""Trains a reader's padding graph, on the token states of the exported encoder."""
