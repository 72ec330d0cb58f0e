"""Readers for the public data sets, in the formats their publishers give them."""
