"""Kernel values, and the solver that asks for them as it goes."""
