"""Moodle: its download, its grading worksheet, and the upload."""
