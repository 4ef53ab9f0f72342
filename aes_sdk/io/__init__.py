"""Files in and out: tables, documents, and what each LMS exports and imports."""
