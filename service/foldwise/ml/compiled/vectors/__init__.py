"""From features to points in space."""
