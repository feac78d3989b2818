"""The CUDA driver API, thinly. Every driver call of pyhough's is in this package.

Read it in the order of a C program: calls.py, gpu.py, module.py, memory.py, streams.py, launch.py
and graph.py. It holds no policy, and imports nothing from the layers above it. Unless a function
says otherwise, its GPU's context must be current.
"""
