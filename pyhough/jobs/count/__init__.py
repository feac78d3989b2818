"""countNonZero."""
