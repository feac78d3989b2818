"""What needs no GPU about a user's kernels: compiling them, reading cubins, C++ names and types."""
