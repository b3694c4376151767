"""Numba loops over arrays, one step per file."""
