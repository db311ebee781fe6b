"""Finding the same picture or the same claim again."""
