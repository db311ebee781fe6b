"""Public data sets, in the folders that their authors distribute."""
