"""The command line: its options, its signals and its exit status."""
