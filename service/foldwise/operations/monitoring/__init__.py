"""What an operator sees of a running process: its log and its Prometheus metrics."""
