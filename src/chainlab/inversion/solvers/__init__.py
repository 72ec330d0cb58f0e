"""The algorithms that find the scores."""
