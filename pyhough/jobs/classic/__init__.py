"""The C program's Hough sequence, which `find_lines` offers as a method."""
