"""`evaluate` and `aes evaluate`: how well scores agree with human ones, and if that is enough."""
