"""Distils a bundle into a small convolutional encoder."""
