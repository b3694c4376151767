"""A forest repacked for prediction, which waits on memory more than on anything else."""
