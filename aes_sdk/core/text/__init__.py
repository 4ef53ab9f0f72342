"""From a submitted string to what the model reads."""
