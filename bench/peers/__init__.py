"""Engines beside DuckDB, which run the same queries on the same rows."""
