"""One folder for each job. A job imports no other, except edges/.

api.py checks the arguments, plan.py derives sizes, gpu.py launches, and reference.py is the same
in NumPy.
"""
