# Every key of a version 1 config, as users stored it. Never regenerate this file.
version: 1
studies: [topk, lamp, inversion]
topk:
  datasets: [intervals1, intervals2, intervals3, intervals4, intervals5, intervals6, intervals7, intervals8,
    intervals9, intervals10, intervals11, intervals12, intervals13, intervals14, intervals15, intervals16,
    intervals17, intervals18, intervals19, intervals20, intervals21, intervals22, intervals23, intervals24,
    intervals25]
  k: 5
  lowest: false
  per_dataset: {}
  time_limit: 60
  ranking:
    generated: [intervals13]
    sequences: 10
    objects: 20
  samplers: [soliman, swap, swap_exp, resample, resample_exp, resample_all]
  own_samplers: {}
  seeds: [0, 1, 2]
  chains: 10
  steps: 100000
  beta: 10000000000.0
  estimator: exact
  samples: 1000000
  noisy:
    datasets: [intervals1, intervals4, intervals13, intervals19, intervals25]
    estimator: equation5
    seeds: [0]
    steps: 30000
  growth:
    n: [1000, 4000, 16000, 64000]
    k: [5, 10, 20, 40]
    steps: 10000
  distance: {chains: 20000, steps: 200}
lamp:
  datasets: [brightkite-like, lastfm-like, wikispeedia-like, reuters-like]
  models: [lamp, lamp_authors, lamp_weight_only, lamp_initial, ngram, kneser_ney, first_order, recency,
    lstm_short, lstm_long, blend]
  orders: [1, 2, 3, 4, 5, 6]
  order: 6
  seeds: [0]
  folds: 1
  iterations: 1.5
  recency_lags: 64
  lstm: {steps: 75, units: 128, device: cpu}
  train_items: 200000
  accuracy_items: 2000
  theory: {states: 4, order: 4, steps: 5000, walks: 50, seed: 0}
inversion:
  datasets: [wiki-like, rest-like, entree-like, comedy-like]
  methods: [popularity, uniform, pagerank, temperature, inversion]
  seeds: [0, 1]
  fit: {solver: auto, tol: 1.0e-08, epsilon: null, max_iterations: null, power: 1, prior: 0, self_loops: false,
    outside: null}
  per_dataset:
    wikispeedia-views: {outside: 0.2}
  held_out: {share: 0.2, prior: 1}
  convergence:
    solvers: [newton, scaling, slides]
    epsilon: 0.01
    max_iterations: 2000
  top: 10
datasets:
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
  brightkite-like: {format: trails, generator: walks, trails: 400, length: 250, habit: 0.7, memory: 8,
    jump: 0.3, drop_repeats: true, min_count: 10, split: time}
  lastfm-like: {format: trails, generator: walks, trails: 100, length: 1000, habit: 0.5, memory: 40, phrase: 0.1,
    jump: 0.3, drop_repeats: true, min_count: 10, split: time}
  wikispeedia-like: {format: trails, generator: walks, trails: 14000, length: 7, habit: 0.07, memory: 2,
    jump: 0, links: 25, min_count: 10, test_share: 0.1}
  reuters-like: {format: trails, generator: walks, trails: 850, length: 120, habit: 0.15, memory: 30,
    phrase: 0.4, jump: 0.3, min_count: 10}
  wiki-like: {format: graph, generator: choices, style: wiki}
  rest-like: {format: graph, generator: choices, style: rest}
  entree-like: {format: graph, generator: choices, style: entree}
  comedy-like: {format: graph, generator: choices, style: comedy}
  wikispeedia: {format: wikispeedia, url: 'https://snap.stanford.edu/data/wikispeedia/wikispeedia_paths-and-graph.tar.gz',
    checksum: 'sha256:97697096f5d2dcb77aa69e3992305c6c561de89edb9fb10b5ad9feaf8ba534d5', min_count: 10,
    folds: 10}
  wikispeedia-links: {format: wikispeedia, url: 'https://snap.stanford.edu/data/wikispeedia/wikispeedia_paths-and-graph.tar.gz',
    checksum: 'sha256:97697096f5d2dcb77aa69e3992305c6c561de89edb9fb10b5ad9feaf8ba534d5', edges: links}
  wikispeedia-views: {format: wikispeedia, url: 'https://snap.stanford.edu/data/wikispeedia/wikispeedia_paths-and-graph.tar.gz',
    checksum: 'sha256:97697096f5d2dcb77aa69e3992305c6c561de89edb9fb10b5ad9feaf8ba534d5', edges: links,
    visits: views}
  brightkite: {format: brightkite, url: 'https://snap.stanford.edu/data/loc-brightkite_totalCheckins.txt.gz',
    min_count: 10, drop_repeats: true, test_from: '2010-01-01'}
  lastfm: {format: lastfm, url: 'http://mtg.upf.edu/static/datasets/last.fm/lastfm-dataset-1K.tar.gz',
    checksum: 'md5:64747b21563e3d2aa95751e0ddc46b68', checksum_of: lastfm-dataset-1K/userid-timestamp-artid-artname-traid-traname.tsv,
    min_count: 50, drop_repeats: true, test_from: '2009-02-01'}
  reuters: {format: reuters, url: 'https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/reuters.zip',
    checksum: 'md5:c2acb24d5cccf8035e0fe8d29f440a68', min_count: 10}
  entree: {format: entree, url: 'http://archive.ics.uci.edu/ml/databases/entree/entree_data.tar.gz'}
  comedy: {format: comedy, url: 'https://archive.ics.uci.edu/ml/machine-learning-databases/00223/comedy_comparisons.zip'}
