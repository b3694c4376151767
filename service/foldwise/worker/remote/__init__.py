"""Folds on Dask distributed.

The job's own child is the Dask client (`crew`, `link`). On a Dask worker, a task (`entry`) hands
its batch to a child of the same kind (`hosts`, `host`, `guest`), and kills it when cancelled. So
whatever ends the job's child ends its connection, and with that all of its work on the cluster.
"""
