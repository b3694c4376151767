"""Loops for boosted trees."""
