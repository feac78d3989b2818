"""The standard Hough transform."""
