"""Compiled loops of the rule learners."""
