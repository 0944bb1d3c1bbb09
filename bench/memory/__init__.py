"""Measures queries under a fixed memory limit, beside DuckDB."""
