"""What the Snakefile and its jobs need: the config schema, job descriptions and captions."""
