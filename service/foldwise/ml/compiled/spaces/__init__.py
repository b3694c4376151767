"""Sums over points, for kernel PCA and the discriminant."""
