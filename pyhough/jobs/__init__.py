"""One folder for each job.

api.py validates, plan.py derives sizes, gpu.py launches, and reference.py is the same in NumPy.
"""
