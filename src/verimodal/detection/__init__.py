"""Trained detectors: storing them, scoring posts and giving evidence."""
