# One example sweep for each study, and nothing else. docs/sweeps.md has their findings.

studies: []

sweeps:
  # How large must Equation 6's beta be for the EXP samplers to find the optimum?
  beta:
    study: topk
    set:
      datasets: [intervals4, intervals13, intervals25]
      samplers: [swap_exp, resample_exp]
      estimator: exact
    vary:
      beta: [1.0e+4, 1.0e+6, 1.0e+8, 1.0e+10, 1.0e+12]

  # Does the LSTM catch up with LAMP as the training data grows? The test trails stay the same.
  training-size:
    study: lamp
    set:
      datasets: [brightkite-like]
      models: [lamp, lamp_authors, lstm_long]
      seeds: [0, 1]
    vary:
      dataset.train_share: [0.03, 0.1, 0.3, 1.0]

  # How many clicks does inversion need to recover the planted scores? The graph stays the same.
  clicks:
    study: inversion
    set:
      datasets: [wiki-like]
      methods: [popularity, pagerank, inversion]
    vary:
      dataset.clicks: [0.03, 0.1, 0.3, 1, 3, 10]
    measure: rank correlation, all nodes
