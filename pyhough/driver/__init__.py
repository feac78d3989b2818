"""The CUDA driver API, checked. No other package imports cuda.bindings."""
