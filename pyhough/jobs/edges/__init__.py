"""Gray, Sobel, Canny and sub-pixel crests. This is the one job that the others build on."""
