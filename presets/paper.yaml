# The sources' own methods at full size, in place of our faster or more accurate ones.
