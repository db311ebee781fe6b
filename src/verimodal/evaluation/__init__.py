"""Figures that hold, and the audit of a data set."""
