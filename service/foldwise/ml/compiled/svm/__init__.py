"""Loops for the linear SVM."""
