"""What a picture argument is: its types, its value range, its region and its limits."""
