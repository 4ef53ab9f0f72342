"""The pipeline from an essay to its result, and the Scorer that runs it."""
