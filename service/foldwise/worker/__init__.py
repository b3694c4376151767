"""Claims jobs, supervises the child that runs them, and records the outcome."""
