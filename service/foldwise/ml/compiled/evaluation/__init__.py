"""Scoring predictions and dealing rows into folds."""
