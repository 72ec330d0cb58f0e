"""Objects with uncertain scores, and their distributions."""
