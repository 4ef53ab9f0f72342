"""`aes evaluate`: how well scores agree with human ones, and whether that is enough."""
