"""The kernel discriminant as a classifier."""
