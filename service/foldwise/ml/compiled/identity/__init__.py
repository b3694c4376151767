"""Hashes by which a stored model knows its training rows."""
