# The public data sets, fetched from their publishers into downloads/.
# Each has its own terms, which the download prints.

lamp:
  datasets: [brightkite, lastfm, wikispeedia, reuters]
  # The LSTMs read 0.1M and 2M items, less than the larger data sets hold, so that the run takes
  # about an hour on two cores (extrapolated from samples). Ten times the steps read Last.fm once.
  lstm: {steps: 200}

inversion:
  # Rest is private, so its synthetic look-alike stays.
  datasets: [wikispeedia, wikispeedia-links, wikispeedia-views, rest-like, entree, comedy]
