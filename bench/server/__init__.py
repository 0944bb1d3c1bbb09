"""Measures `pxq serve` beside PostgreSQL and DuckDB."""
