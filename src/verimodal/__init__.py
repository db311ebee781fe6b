"""Detect misinformation in posts made of text and pictures."""
