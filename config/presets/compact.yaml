# Full-size data and small models: real results on a laptop. These are not the papers' models.
resources:
  data: {threads: 1, mem_mb: 1500, minutes: 20}
  features: {threads: 1, mem_mb: 1500, minutes: 20}
  train: {threads: 1, mem_mb: 3000, minutes: 60}
  evaluate: {threads: 1, mem_mb: 2000, minutes: 20}

size:
  features: {pixels: 112, backbone: resnet18, stage: 2, grid: 7, views: 1}
  network:
    architecture: film
    embedding: 32
    state: 64
    memory_bias: 4
    standardise_sentence: true
    components: 64
    cell_share: 0.5
    stem: [{channels: 64, kernel: 1}]
    coordinates: false
    blocks: 2
    block_kernel: 1
    block_batch_norm: false
    pooled_channels: 96
    classifier_batch_norm: pooled
    hidden: 128
    modulate_hidden: true
    init_scale: 0.65
  training: &size_training
    optimiser: soap
    learning_rate: 4.5e-3
    weight_decay: 0.3
    epochs: 12
    steps_per_epoch: null
    batch_size: 128
    sentences_per_image: 1
    warmup_steps: 70
    decay_share: 0.2
    recompute_norm_statistics: true
    flips: false
  models: [film, film-augmented, text-only, image-only, degree]
  model_definitions:
    film-augmented:
      only: [A, H]
      features: {views: 8}
      training: &fixed_steps
        {learning_rate: 3.5e-3, epochs: 4, steps_per_epoch: 325, warmup_steps: 50, decay_share: 0.5}
    text-only:
      only: [H]
      network: {architecture: text-only}
      training: {epochs: 7}
    cnn-lstm:
      network: {architecture: cnn-lstm, stem: [{channels: 16, kernel: 1}]}
    stacked-attention:
      network: {architecture: stacked-attention}
    film-pixels:
      features: {pixels: 64, backbone: null, stage: null, grid: null}
      network:
        components: null
        stem:
          - {channels: 16, kernel: 4, stride: 2}
          - {channels: 32, kernel: 4, stride: 2}
          - {channels: 64, kernel: 4, stride: 2}
          - {channels: 64, kernel: 3}

most:
  captions_per_scene: 16
  features: {pixels: 64, backbone: null, stage: null, grid: null, views: 1}
  network:
    architecture: film
    embedding: 32
    state: 128
    memory_bias: 2
    standardise_sentence: true
    silhouette_stem:
      - {channels: 8, kernel: 4, stride: 2}
      - {channels: 16, kernel: 4, stride: 2}
      - {channels: 24, kernel: 3}
    stem: [{channels: 64, kernel: 4, stride: 2}]
    coordinates: false
    blocks: 1
    block_kernel: 1
    block_batch_norm: false
    pooled_channels: 64
    pooling: mean
    classifier_batch_norm: pooled
    hidden: 256
    modulate_hidden: true
    init_scale: 0.4
  training:
    optimiser: soap
    max_rotated_dimension: 640
    learning_rate: 3e-3
    weight_decay: 0.05
    epochs: 7
    steps_per_epoch: 1000
    batch_size: 16
    sentences_per_image: 16
    warmup_steps: 100
    decay_share: 0.5
    frozen_norm_share: 0.25
    recompute_norm_statistics: true
    flips: true
  models: [film, film-max, text-only, counter]
  model_definitions:
    film-max:
      only: [Q-half]
      # A maximum cannot add up, so the blocks must: they get a wider kernel and a coarser grid.
      network:
        pooling: max
        block_kernel: 3
        stem: [&halve {channels: 64, kernel: 4, stride: 2}, *halve]
      training: {optimiser: muon, learning_rate: 2e-3, batch_size: 32}
    text-only:
      network: {architecture: text-only}
      training: {epochs: 1, flips: false}
    film-pre:
      features: {pixels: 112, backbone: resnet18, stage: 2, grid: 7}
      network: {silhouette_stem: [], stem: [{channels: 64, kernel: 3}]}
      training: {flips: false}

own:
  features: {pixels: 112, backbone: resnet18, stage: 2, grid: 7, views: 1}
  network:
    architecture: film
    embedding: 32
    state: 64
    memory_bias: 3
    standardise_sentence: true
    components: 64
    stem: [{channels: 64, kernel: 1}]
    blocks: 2
    block_kernel: 1
    block_batch_norm: false
    pooled_channels: 96
    classifier_batch_norm: pooled
    hidden: 128
    modulate_hidden: true
    init_scale: 0.4
  training: {<<: [*fixed_steps, *size_training]}
