# The public data sets, fetched from their publishers into downloads/.
# Each has its own terms, which the download prints.
