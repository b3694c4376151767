"""Tables, transactions, blobs and the job state machine."""
