"""Request and response shapes, light enough for a client to import."""
