"""Simulated robots around the real code, for the benchmarks and the tests."""
