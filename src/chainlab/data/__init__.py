"""Trails, graphs and the files that hold them between jobs: all that a compute job imports."""
