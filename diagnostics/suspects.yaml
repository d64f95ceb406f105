# Variants of the paper's model, each with one change that might explain the distance between our
# Table 1 and the published one. docs/paper.md lists the other suspects.
preset: paper
experiment: suspects
studies: [size]
seeds: [0, 1, 2, 3, 4]
size:
  features: {backbone: resnet50}
  settings: [H]
  models: [film, film-10000-steps, film-resnet18]
  model_definitions:
    film-10000-steps:
      training: {steps_per_epoch: 250}
    film-resnet18:
      features: {backbone: resnet18}
