"""Routes, guards, and errors as HTTP."""
