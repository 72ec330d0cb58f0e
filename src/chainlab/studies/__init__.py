"""One folder a study: its config, methods, experiments, summaries, figures and claims."""
