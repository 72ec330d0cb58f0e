"""One module a study: the schema of its config section, and its figures and tables."""
