"""One reading layer for every command: files and folders in, essays out."""
