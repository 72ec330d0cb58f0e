# Every setting of the workflow, with its default. The sizes are the papers'.
# A preset or a config of your own need hold only what it changes: see docs/configuration.md.

version: 1 # of this file's format

studies: [topk, lamp, inversion] # the studies to run

# The catalogue. Only data sets that a study lists above are generated, read or fetched.
# An entry has a `format` and one source: a `generator`, a `path` or a `url` (a path beats a url).
# Its other keys are options of that format or generator: see docs/data.md. For example:
#
#   hotels: {format: scores, path: hotels.csv}
datasets:
  # Public data, downloaded only when a study lists it. Read the terms before you use it.
  # The addresses come from the publishers' documentation and could not be tried.
  wikispeedia:
    format: wikispeedia
    url: &wikispeedia_url https://snap.stanford.edu/data/wikispeedia/wikispeedia_paths-and-graph.tar.gz
    checksum: &wikispeedia_checksum "sha256:97697096f5d2dcb77aa69e3992305c6c561de89edb9fb10b5ad9feaf8ba534d5"
    terms: &wikispeedia_terms >-
      West and Leskovec, WWW 2012; West, Pineau and Precup, IJCAI 2009. No terms are stated.
    min_count: 10
    folds: 10
  # The same clicks on the graph of all links, which was known beforehand.
  wikispeedia-links:
    format: wikispeedia
    url: *wikispeedia_url
    checksum: *wikispeedia_checksum
    terms: *wikispeedia_terms
    edges: links
  # Page views alone on that graph. The clicks only judge the result.
  wikispeedia-views:
    format: wikispeedia
    url: *wikispeedia_url
    checksum: *wikispeedia_checksum
    terms: *wikispeedia_terms
    edges: links
    visits: views
  brightkite:
    format: brightkite
    url: https://snap.stanford.edu/data/loc-brightkite_totalCheckins.txt.gz
    terms: Cho, Myers and Leskovec, KDD 2011. No terms were found.
    min_count: 10
    drop_repeats: true
    test_from: "2010-01-01"
  lastfm:
    format: lastfm
    url: http://mtg.upf.edu/static/datasets/last.fm/lastfm-dataset-1K.tar.gz
    checksum: "md5:64747b21563e3d2aa95751e0ddc46b68"
    checksum_of: lastfm-dataset-1K/userid-timestamp-artid-artname-traid-traname.tsv
    terms: Last.fm 1K, by O. Celma and Last.fm. For non-commercial use only.
    min_count: 50
    drop_repeats: true
    test_from: "2009-02-01"
  reuters:
    format: reuters
    url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/reuters.zip
    checksum: "md5:c2acb24d5cccf8035e0fe8d29f440a68"
    terms: Reuters-21578, Distribution 1.0, as packaged by NLTK. For research only.
    min_count: 10
  entree:
    format: entree
    url: http://archive.ics.uci.edu/ml/databases/entree/entree_data.tar.gz
    terms: R. Burke, UCI Machine Learning Repository. The repository's terms apply.
  comedy:
    format: comedy
    url: https://archive.ics.uci.edu/ml/machine-learning-databases/00223/comedy_comparisons.zip
    terms: S. Shetty, UCI Machine Learning Repository. The repository's terms apply.
