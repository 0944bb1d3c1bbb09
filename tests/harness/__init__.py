"""What the tests and the benchmark share: running pxq and DuckDB, and comparing answers."""
