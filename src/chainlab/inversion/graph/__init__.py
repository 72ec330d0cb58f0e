"""The graph and its traffic, as the arrays that the solvers work on."""
