"""`find_lines`, and its refined detector."""
