"""From a stored table to the arrays that learners take."""
