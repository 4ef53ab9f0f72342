"""What `Scorer.explain` tells a student about their essay."""
