# The gallery's run on real samples, which `make gallery` links to as data/.
topk:
  datasets: [majors]
lamp:
  datasets: [brightkite-sample, wikispeedia-sample, reuters-sample, lastfm-sample]
  orders: [1, 2, 5, 6]
  lstm: {steps: 100}
  train_items: 50000
inversion:
  datasets: [wikispeedia, wikispeedia-links, wikispeedia-views, entree]
datasets:
  majors:
    format: scores
    path: data/scores/college-majors.csv
    columns: {id: Major, lower: P25th, upper: P75th}
    terms: FiveThirtyEight, CC BY 4.0.
  wikispeedia: {path: data/wikispeedia}
  wikispeedia-links: {path: data/wikispeedia}
  wikispeedia-views: {path: data/wikispeedia}
  entree: {path: data/entree}
  brightkite-sample:
    format: trails
    path: data/splits/brightkite.train.txt.gz
    test: data/splits/brightkite.test.txt.gz
    layout: lines
    rare: 0
    stands_for: brightkite
    terms: Cho, Myers and Leskovec, KDD 2011; subset by Antoniadis et al. No terms were found.
  wikispeedia-sample:
    format: trails
    path: data/splits/wikispeedia.train.txt.gz
    test: data/splits/wikispeedia.test.txt.gz
    layout: lines
    rare: 0
    stands_for: wikispeedia
    terms: West and Leskovec, WWW 2012; West, Pineau and Precup, IJCAI 2009. No terms are stated.
  reuters-sample:
    format: trails
    path: data/splits/reuters.train.txt.gz
    test: data/splits/reuters.test.txt.gz
    layout: lines
    rare: 0
    stands_for: reuters
    terms: Reuters-21578, Distribution 1.0. For research only.
  lastfm-sample:
    format: trails
    path: data/splits/lastfm.train.txt.gz
    test: data/splits/lastfm.test.txt.gz
    layout: lines
    rare: 0
    stands_for: lastfm
    terms: O. Celma and Last.fm; subset by Du et al. For non-commercial use only.
