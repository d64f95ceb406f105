# Two training sizes at two learning rates.
experiment: sweep
studies: [size]
seeds: [0]
size:
  models: [film]
  settings: [H]
sweep:
  size.datasets.8K.train: [2000, 8000]
  size.training.learning_rate: [1e-3, 4.5e-3]
