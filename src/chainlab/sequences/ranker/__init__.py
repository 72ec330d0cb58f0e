"""A model that picks likely next items by counts, then ranks them with a small network."""
