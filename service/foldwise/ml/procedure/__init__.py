"""What is learned from a set of training rows: select, project, tune, fit, calibrate, decide."""
