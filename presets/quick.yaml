# Every figure and table at a small size: a check that all works, not a reproduction.
