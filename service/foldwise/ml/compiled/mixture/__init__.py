"""The densities of Gaussian mixtures."""
