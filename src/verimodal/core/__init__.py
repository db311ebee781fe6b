"""Types and arithmetic that every stage shares."""
