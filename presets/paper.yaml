# The sources' own methods at full size, in place of our faster or more accurate ones.

topk:
  estimator: equation5
  seeds: [0] # the paper reports one run

lamp:
  models: [
    lamp_authors, lamp_weight_only, lamp_initial, ngram, kneser_ney,
    first_order_authors, lstm_short, lstm_long,
  ]
  folds: 10

inversion:
  fit: {solver: slides, epsilon: 0.01}
