"""Tests that use pxq as its users do: through its command line, signals and files."""
