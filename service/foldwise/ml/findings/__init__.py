"""What a careful analyst would point out about a job, in words for one who is not."""
