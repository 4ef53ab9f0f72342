"""Measures a bundle on this machine, for `aes bench` and the benchmarks."""
