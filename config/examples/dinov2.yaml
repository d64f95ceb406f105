# The first three blocks of DINOv2, from timm, in place of ResNet-18.
experiment: dinov2
studies: [size]
seeds: [0]
size:
  models: [film]
  settings: [H]
  features:
    backbone: vit_small_patch14_dinov2.lvd142m@4610ca143709d58a633b6397a74412c2c3842454
    stage: 2
    grid: null
