"""The parts of `pyhough run`."""
