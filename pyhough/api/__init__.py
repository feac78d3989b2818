"""The public functions. Each validates its arguments, then runs a pipeline or the reference."""
