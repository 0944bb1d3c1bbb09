"""The benchmark of changes: bulk and single-row DML, DDL, and lookups by key."""
