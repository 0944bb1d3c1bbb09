"""Times pxq against DuckDB; docs/benchmarks.md describes the method."""
