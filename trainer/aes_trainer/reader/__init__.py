"""The reader: one encoder trained on scores, argument parts, mistakes and padding together."""
