"""One file for each command. `add_arguments` declares its options, and `run` carries it out."""
