"""From an essay's reading to a score, by what a prompt's graded essays show."""
