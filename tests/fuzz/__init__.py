"""Random schemas, data and queries, on which pxq must agree with itself and other engines."""
