"""Disparities to depths and points."""
