"""The inner loops that Numba compiles. Import them only when a method runs: Numba is slow to load."""
