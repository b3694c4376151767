"""How one column's cells are read, as data that a model carries."""
