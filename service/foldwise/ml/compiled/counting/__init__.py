"""Counting rows by level and class, for trees, rules and naive Bayes alike."""
