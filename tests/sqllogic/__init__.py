"""Runs SQL test files in the sqllogictest format."""
