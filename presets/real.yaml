# The public data sets, fetched from their publishers into downloads/.
# Each has its own terms, which the download prints.

lamp:
  datasets: [brightkite, lastfm, wikispeedia, reuters]
  lstm: {steps: 2000} # so that the long budget reads Last.fm once; that takes hours on a CPU

inversion:
  # Rest is private, so its synthetic look-alike stays.
  datasets: [wikispeedia, wikispeedia-links, wikispeedia-views, rest-like, entree, comedy]
