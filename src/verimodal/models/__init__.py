"""The catalog of models, and one file for each family."""
