"""Fits essay scoring models and exports them as bundles. Used through `aes train`."""
