# ResNet-50 in place of ResNet-18, on the scenes that are already cached.
experiment: backbone
studies: [size]
seeds: [0]
size:
  models: [film]
  settings: [H]
  features: {backbone: resnet50, stage: 2}
