"""Every straight edge of an image."""
