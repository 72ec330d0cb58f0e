"""The study of inverting a chain from its steady state."""
