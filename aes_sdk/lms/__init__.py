"""One home for each LMS: what it exports, and what it imports."""
