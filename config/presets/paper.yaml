# The published models and schedules. They want a GPU.
resources:
  data: {threads: 1, mem_mb: 2000, minutes: 30}
  features: {threads: 8, mem_mb: 4000, minutes: 60}
  train: {threads: 8, mem_mb: 16000, minutes: 240}
  evaluate: {threads: 8, mem_mb: 6000, minutes: 60}

size:
  features: &resnet {pixels: 224, backbone: resnet101, stage: 3, grid: null, views: 1}
  network: &size_network
    architecture: film
    embedding: 200
    state: 4096
    stem: [{channels: 128, kernel: 3}]
    blocks: 4
    pooled_channels: 512
    hidden: 1024
    dropout: 0
    classifier_batch_norm: "off"
    pytorch1_init: true
    # The authors' answer vocabulary has four special tokens before "no" and "yes".
    answer_classes: 6
  training: &size_training
    optimiser: adam
    learning_rate: 5e-4
    weight_decay: 1e-5
    epochs: 40
    steps_per_epoch: null
    batch_size: 64
    sentences_per_image: 1
    warmup_steps: 0
    decay_share: 0
    flips: false
  models: [film, text-only, image-only, degree]
  model_definitions:
    text-only:
      only: [H]
      network: {architecture: text-only}
    cnn-lstm:
      network: {architecture: cnn-lstm, embedding: 300, state: 512, stem: [{channels: 512, kernel: 1}]}
    stacked-attention:
      network:
        {architecture: stacked-attention, embedding: 300, state: 512, stem: [{channels: 512, kernel: 1}]}
    film-pixels:
      features: {backbone: null, stage: null}
      network:
        stem: [&halve {channels: 128, kernel: 4, stride: 2}, *halve, *halve, *halve]
        stem_coordinates: false

most:
  features: {pixels: 64, backbone: null, stage: null, grid: null, views: 1}
  network:
    architecture: film
    embedding: 200
    state: 4096
    stem: [&same {channels: 128}, *same, &reduce {channels: 128, stride: 2}, *same, *same, *reduce]
    stem_coordinates: false
    blocks: 4
    pooled_channels: 512
    hidden: 1024
    classifier_batch_norm: "on"
    pytorch1_init: true
    answer_classes: 2
  training:
    optimiser: adam
    learning_rate: 3e-4
    weight_decay: 1e-5
    epochs: 50
    steps_per_epoch: 2000
    batch_size: 64
    sentences_per_image: 1
    warmup_steps: 0
    decay_share: 0
    flips: false
  models: [film, text-only, counter]
  model_definitions:
    text-only:
      network: {architecture: text-only}
      training: {epochs: 5}
    film-mean:
      network: {pooling: mean}
    film-pre:
      features: *resnet
      network: {stem: [*same], stem_coordinates: true}

own:
  features: *resnet
  network: *size_network
  training: {<<: *size_training, recompute_norm_statistics: true}
