"""Scores, trails and graphs: reading them, generating them and keeping them between jobs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
