"""Tests on several hosts and through Slurm. tests/cluster.sh runs them."""
