"""What a sampler of your own may use of the objects' distributions, `state.laws`."""

from chainlab.topk.scores.distributions import Laws, draw

__all__ = ["Laws", "draw"]
