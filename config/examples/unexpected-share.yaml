# Half the training scenes, the other four pairs held out, and 10 % of unexpected items.
experiment: unexpected-share
studies: [size]
seeds: [0]
size:
  models: [film]
  settings: [A, I]
  setting_definitions:
    I: {unexpected_percent: 10}
  datasets:
    8K: {train: 4000}
  # As many steps as with all the scenes: by default, an epoch is one pass.
  training: {steps_per_epoch: 62}
  scenes:
    expected_pairs: [small circle, small rectangle, big square, big triangle]
