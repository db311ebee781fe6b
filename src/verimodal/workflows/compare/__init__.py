"""Comparing models on the same splits, and reproducing the papers' tables and figures."""
