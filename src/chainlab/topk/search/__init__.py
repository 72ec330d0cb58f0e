"""Finding the most probable sequence or set, with a proof."""
