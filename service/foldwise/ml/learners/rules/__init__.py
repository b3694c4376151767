"""Rule lists and rule sets, from a tree or by sequential covering."""
