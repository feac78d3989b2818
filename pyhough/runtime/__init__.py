"""What a call runs on: its scratch, its stream and its graphs."""
