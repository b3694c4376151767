"""Loops for linear models."""
