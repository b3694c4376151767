"""The pages that a browser gets: the console, and a job's report."""
