"""Reading and writing images, and pictures of results."""
