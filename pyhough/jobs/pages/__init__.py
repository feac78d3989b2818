"""Scanned pages: their skew, and turning them straight."""
