"""The experiments of both papers, and `aes compare`."""
