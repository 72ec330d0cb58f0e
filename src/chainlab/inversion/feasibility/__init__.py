"""Whether any chain on the graph gives the visits."""
