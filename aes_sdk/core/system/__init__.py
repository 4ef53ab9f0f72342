"""What any program needs of its machine: files, threads, extras and the standard streams."""
