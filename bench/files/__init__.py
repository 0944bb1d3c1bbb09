"""Benchmarks of files in and out."""
