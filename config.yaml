# Every setting of the workflow, with its default. The sizes are the papers'.
# A preset or a config of your own need hold only what it changes: see docs/configuration.md.

version: 2 # of this file's format

studies: [topk, lamp, inversion] # the studies to run

# Which ordered top k is most probable when scores are uncertain? See docs/topk.md.
topk:
  datasets: [
    intervals1, intervals2, intervals3, intervals4, intervals5,
    intervals6, intervals7, intervals8, intervals9, intervals10,
    intervals11, intervals12, intervals13, intervals14, intervals15,
    intervals16, intervals17, intervals18, intervals19, intervals20,
    intervals21, intervals22, intervals23, intervals24, intervals25,
  ]
  k: 5
  lowest: false # true ranks the lowest score first, as for prices or times
  # Exceptions for single data sets. A table of your own is only ranked; `sample: true` runs the
  # samplers on it too:
  #   hotels: {k: 3, lowest: true, sample: true}
  per_dataset: {}
  time_limit: 60 # seconds for each proof; past it, the best found so far is marked as not proved
  ranking: # the rank intervals, best sequences and best set of every data set read from a file
    generated: [intervals13] # and of these generated ones, if they are listed above
    sequences: 10 # how many of the best sequences to list
    objects: 20 # rows of the figures
    level: 0.95 # of the rank intervals

  samplers: [soliman, swap, swap_exp, resample, resample_exp, resample_all]
  # Samplers of your own, which run beside those. `weighted: true` targets exp(beta Pr):
  #   nearby: {path: examples/nearby_swap.py, weighted: true}
  own_samplers: {}
  seeds: [0, 1, 2]
  chains: 10
  steps: 100000 # of each chain
  beta: 1.0e+10 # Equation 6, for the _exp samplers
  # How the samplers get Pr: the paper's equation5, equation3, or exact. The first gives Figures 2
  # to 5, and each other the same figures with its name at the end.
  estimator: [equation5, exact]
  samples: 1000000 # S of Equations 3 and 5
  growth: # Table 2 times proposals at each n with the first k, and at each k with the first n
    n: [1000, 4000, 16000, 64000]
    k: [5, 10, 20, 40]
    steps: 10000
  distance: {chains: 20000, steps: 200} # the check, on a small case, that visits follow Pr

# What comes next in a trail of items? See docs/lamp.md.
lamp:
  datasets: [brightkite-like, lastfm-like, wikispeedia-like, reuters-like]
  models: [
    # At every order. `lamp` is our fit; the next three are the slides' variants.
    lamp, lamp_authors, lamp_weight_only, lamp_initial, ngram, kneser_ney,
    # Once each. There are also first_order_authors, with the authors' smoothing, and ranker and
    # ranker_no_timing, which are for the best top ten: see docs/next-item.md.
    first_order, recency, lstm_short, lstm_long, blend,
  ]
  own_models: {} # for example, mine: {path: examples/popular_next.py}
  orders: [1, 2, 3, 4, 5, 6] # of the curves
  order: 6 # of the tables, the lag weights and Blend; the curves always include it
  seeds: [0] # for the models that draw random numbers
  folds: 1 # run at most so many of a data set's folds
  iterations: 1.5 # of lamp_authors, in half steps: w, W, w
  recency_lags: 64
  lstm:
    steps: 75 # of 512 items, for lstm_short; lstm_long gets 20 times as many
    units: 128
    device: cpu # or gpu, which needs JAX's build for it
  train_items: 200000 # training perplexity is taken on about so many items at most
  accuracy_items: 2000 # test items for top-1 and top-10 accuracy
  exclude_seen: false # rank only the items that a trail has not had, as for films or purchases
  theory: {states: 4, order: 4, steps: 5000, walks: 50, seed: 0} # a small planted LAMP

# Which transitions produced these visit counts? See docs/inversion.md.
inversion:
  datasets: [wiki-like, rest-like, entree-like, comedy-like]
  methods: [popularity, uniform, pagerank, temperature, inversion]
  own_methods: {} # for example, mine: {path: my_method.py}
  seeds: [0, 1] # each holds out other transitions and resamples the sources anew
  fit: # the keyword arguments of inversion.invert
    solver: auto # newton, scaling or slides; auto is newton unless epsilon is set
    tol: 1.0e-8 # the largest relative error of a node's visits
    epsilon: null # the slides' algorithm stops when no node lacks this share of its visits
    max_iterations: null # null leaves it to the solver
    power: 1 # p in f = weight * score^p
    prior: 0 # a Gamma prior's strength, in visits a node; needs counts
    # Page views seldom fit the links exactly. Without entrances and exits, use one of these:
    self_loops: false # visitors may stay where they are
    outside: null # the share of visits that come from, and go to, the outside
  per_dataset: # fit settings for one data set alone, and what_if: a file of links to add and remove
    wikispeedia-views: {outside: 0.2}
  held_out:
    share: 0.2 # of the observed transitions, on graphs that were known beforehand
    links: 0.1 # of the used links, hidden from the fit and then added back; 0 for none
    prior: 1 # without one, a node that training never saw has probability 0
  convergence:
    solvers: [newton, scaling, slides] # [] leaves the comparison out
    epsilon: 0.01
    max_iterations: 2000
  top: 10 # rows in each ranked list

# One study, run for every combination of some settings. See docs/sweeps.md. For example:
#
#   beta: {study: topk, set: {datasets: [intervals13]}, vary: {beta: [1.0e+6, 1.0e+10], k: [3, 5]}}
sweeps: {}

figures:
  width: 6.5 # inches
  titles: false # true draws each figure's title into it
  formats: [pdf, png] # or svg
  dpi: 200 # of the PNG files
  colours: {} # by method, as in swap: "#1b9e77"

# The catalogue. Only data sets that a study lists above are generated, read or fetched.
# An entry has a `format` and one source: a `generator`, a `path` or a `url` (a path beats a url).
# Its other keys are options of that format or generator: see docs/data.md. For example:
#
#   hotels: {format: scores, path: hotels.csv}
datasets:
  # The top-k paper's 25 sets of 1,000 score intervals. A number is the standard deviation of a
  # normal around 0.5, truncated to [0, 1].
  intervals1: {format: scores, generator: intervals, median: 0.05, width: 0.05}
  intervals2: {format: scores, generator: intervals, median: 0.05, width: 0.2}
  intervals3: {format: scores, generator: intervals, median: 0.05, width: 0.8}
  intervals4: {format: scores, generator: intervals, median: 0.05, width: 3.2}
  intervals5: {format: scores, generator: intervals, median: 0.05, width: uniform}
  intervals6: {format: scores, generator: intervals, median: 0.2, width: 0.05}
  intervals7: {format: scores, generator: intervals, median: 0.2, width: 0.2}
  intervals8: {format: scores, generator: intervals, median: 0.2, width: 0.8}
  intervals9: {format: scores, generator: intervals, median: 0.2, width: 3.2}
  intervals10: {format: scores, generator: intervals, median: 0.2, width: uniform}
  intervals11: {format: scores, generator: intervals, median: 0.8, width: 0.05}
  intervals12: {format: scores, generator: intervals, median: 0.8, width: 0.2}
  intervals13: {format: scores, generator: intervals, median: 0.8, width: 0.8}
  intervals14: {format: scores, generator: intervals, median: 0.8, width: 3.2}
  intervals15: {format: scores, generator: intervals, median: 0.8, width: uniform}
  intervals16: {format: scores, generator: intervals, median: 3.2, width: 0.05}
  intervals17: {format: scores, generator: intervals, median: 3.2, width: 0.2}
  intervals18: {format: scores, generator: intervals, median: 3.2, width: 0.8}
  intervals19: {format: scores, generator: intervals, median: 3.2, width: 3.2}
  intervals20: {format: scores, generator: intervals, median: 3.2, width: uniform}
  intervals21: {format: scores, generator: intervals, median: uniform, width: 0.05}
  intervals22: {format: scores, generator: intervals, median: uniform, width: 0.2}
  intervals23: {format: scores, generator: intervals, median: uniform, width: 0.8}
  intervals24: {format: scores, generator: intervals, median: uniform, width: 3.2}
  intervals25: {format: scores, generator: intervals, median: uniform, width: uniform}

  # Look-alikes of the LAMP study's data. Each has the kind of behaviour that its name suggests;
  # none is tuned to give the slides' results. docs/lamp.md describes the options.
  brightkite-like: # people who mostly return to recent places
    {format: trails, generator: walks, trails: 400, length: 250, habit: 0.7, memory: 8, jump: 0.3,
     drop_repeats: true, min_count: 10, split: time}
  lastfm-like: # listeners with long memories, who also play fixed lists
    {format: trails, generator: walks, trails: 100, length: 1000, habit: 0.5, memory: 40,
     phrase: 0.1, jump: 0.3, drop_repeats: true, min_count: 10, split: time}
  wikispeedia-like: # short walks along links, with a few steps back
    {format: trails, generator: walks, trails: 14000, length: 7, habit: 0.07, memory: 2, jump: 0,
     links: 25, min_count: 10, test_share: 0.1}
  reuters-like: # stock phrases, and words that recur within a document
    {format: trails, generator: walks, trails: 850, length: 120, habit: 0.15, memory: 30,
     phrase: 0.4, jump: 0.3, min_count: 10}

  # Synthetic graphs of the sizes on the inversion slides. `scale` multiplies nodes and transitions.
  wiki-like: {format: graph, generator: choices, style: wiki}
  rest-like: {format: graph, generator: choices, style: rest}
  entree-like: {format: graph, generator: choices, style: entree}
  comedy-like: {format: graph, generator: choices, style: comedy}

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
    url: # tried in order
      - https://zenodo.org/records/6090214/files/lastfm-dataset-1K.tar.gz?download=1
      - http://mtg.upf.edu/static/datasets/last.fm/lastfm-dataset-1K.tar.gz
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
    url:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/entree-mld/entree_data.tar.gz
      - https://ics.uci.edu/~kdd/databases/entree/entree_data.tar.gz
    terms: R. Burke, UCI Machine Learning Repository. The repository's terms apply.
  comedy:
    format: comedy
    url: https://archive.ics.uci.edu/ml/machine-learning-databases/00223/comedy_comparisons.zip
    terms: S. Shetty, UCI Machine Learning Repository. The repository's terms apply.
