"""Many files through one job: listing them, naming their outputs, workers and resuming."""
