"""What any program needs of its machine: files, forks, cores, threads and the terminal."""
