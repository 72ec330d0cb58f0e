"""The study of top-k queries over uncertain scores."""
