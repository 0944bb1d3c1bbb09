"""Counts what grows with the number of workers."""
