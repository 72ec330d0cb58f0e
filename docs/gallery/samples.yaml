# The gallery's run on real samples, which `make gallery` links to as data/.
topk:
  datasets: [majors]
  per_dataset: {majors: {sample: false}}
lamp:
  datasets: [wikispeedia, reuters]
  models: [lamp, lamp_authors, kneser_ney, blend]
  orders: [1, 2, 4, 6]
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
  reuters: {path: data/reuters/reuters.zip}
  entree: {path: data/entree}
