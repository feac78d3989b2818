"""Belief-propagation stereo."""
