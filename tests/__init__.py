"""The tests of pxq; docs/testing.md describes them."""
