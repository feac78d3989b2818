"""Gray, Sobel and edges."""
