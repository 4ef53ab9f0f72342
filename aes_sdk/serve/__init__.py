"""The HTTP service of `aes serve`. Its routes are public; these modules are internal."""
