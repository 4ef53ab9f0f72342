"""Documents, tables, archives, rubric files and pages: bytes to values and back."""
