"""The built-in moves, one a module. A module's name is the `method` that `topk.sample` takes.

A module defines `propose`, and may define `undo`, `prepare` and `ALWAYS_ACCEPTED`. They mean what
the fields of `chainlab.topk.mcmc.sampler.Sampler` mean.
"""
