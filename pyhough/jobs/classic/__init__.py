"""The classic method of `find_lines`: four plain kernels, as a first C program would have them."""
