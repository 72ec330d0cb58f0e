"""Uncertain top-k queries, LAMP sequence models and Markov chain inversion."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submodules=["datasets", "inversion", "sequences", "topk"]
)
