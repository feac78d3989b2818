"""What the GPU pipelines and the NumPy reference share: types, limits and derived settings."""
