"""Reading posts and pictures, and splitting them."""
