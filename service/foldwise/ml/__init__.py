"""Training, evaluation and prediction, free of web, database and settings."""
