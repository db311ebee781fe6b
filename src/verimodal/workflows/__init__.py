"""Jobs that chain all the stages."""
