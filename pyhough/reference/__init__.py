"""The five jobs in NumPy, with no CUDA: their specification, and the default without a GPU."""
