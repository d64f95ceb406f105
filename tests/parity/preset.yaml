parity:
  scene_count: 64
  features: {pixels: 16, backbone: null, stage: null, grid: null, views: 1}
  network: {architecture: cnn-lstm, embedding: 8, state: 8, hidden: 32, stem: [{channels: 4}]}
  training:
    {optimiser: adam, learning_rate: 1e-2, weight_decay: 0, epochs: 2, steps_per_epoch: 60,
     batch_size: 32, sentences_per_image: 1, warmup_steps: 0, decay_share: 0, flips: false}
  models: [small]
  reference_model: small
  model_definitions: {small: {}}
