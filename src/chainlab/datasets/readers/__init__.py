"""One reader for each kind of input, for files as people save them."""
