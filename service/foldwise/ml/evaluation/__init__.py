"""Splits, the driver, metrics, curves and findings."""
