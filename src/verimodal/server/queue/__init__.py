"""The review queue: storing posts, scoring them in the background, and deciding them."""
