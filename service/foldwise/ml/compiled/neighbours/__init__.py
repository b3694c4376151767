"""An exact search for the nearest rows."""
