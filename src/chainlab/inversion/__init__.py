"""Recover a Markov chain from its graph and its visit counts.

After Kumar, Tomkins, Vassilvitskii and Vee, "Inverting a Steady-State" (WSDM 2015).
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
