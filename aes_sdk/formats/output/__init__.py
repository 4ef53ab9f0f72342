"""Results as rows, workbooks, and a journal to resume from."""
