# Every figure and table at a small size: a check that all works, not a reproduction.

topk:
  datasets: [intervals13]
  seeds: [0, 1]
  steps: 3000
  growth: {n: [500, 4000], k: [5, 20], steps: 2000}
  distance: {chains: 2000}

lamp:
  datasets: [brightkite-like]
  orders: [1, 3]
  order: 3
  lstm: {steps: 10, units: 32}
  accuracy_items: 300
  theory: {steps: 1000, walks: 20}

inversion:
  datasets: [wiki-like, entree-like]
  seeds: [0]

datasets:
  brightkite-like: {items: 200, trails: 100, length: 150}

  wiki-like: {scale: 0.1}
  entree-like: {scale: 0.1}
