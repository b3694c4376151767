"""The kinds of job: how each is checked at submission, and how it runs."""
