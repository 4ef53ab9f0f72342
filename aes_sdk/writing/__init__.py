"""Results to files: tables, a class report, and what an LMS imports."""
