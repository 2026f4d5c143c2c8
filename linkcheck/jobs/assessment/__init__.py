"""Interpreting a job's results: what changed since the baseline, what is accepted, and whether the job fails.

Start at `assessment`, which reads a job through the interface in `source`. A *fault* here is a failing result.
"""
