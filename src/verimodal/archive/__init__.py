"""A local store of posts seen before."""
