"""Canvas: its download, its exported gradebook, and the file that it imports."""
