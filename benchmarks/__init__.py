"""Timings, apart from the tests. `python -m benchmarks` prints the tables of docs/performance.md."""
