"""The reader: one encoder that learns scores, parts, mistakes and padding, from a larger tutor."""
