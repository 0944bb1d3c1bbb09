"""Keeps the manual true: its examples, its links and its generated pages."""
