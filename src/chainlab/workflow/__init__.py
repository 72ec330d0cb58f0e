"""Configs, code hashes and jobs: what the Snakefile needs, with nothing about any one study."""
