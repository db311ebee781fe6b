"""Signals from a picture's pixels and metadata."""
