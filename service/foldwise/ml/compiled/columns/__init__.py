"""What each feature says about the labels on its own."""
