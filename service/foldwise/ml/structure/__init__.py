"""Models as people read them: in their own column names, categories and units."""
