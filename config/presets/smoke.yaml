# Every rule at toy size, laid over compact.yaml. Its numbers are not results.
seeds: [0]

resources:
  data: {mem_mb: 1000, minutes: 5}
  features: {mem_mb: 1500, minutes: 5}
  train: {mem_mb: 1500, minutes: 5}
  evaluate: {mem_mb: 1500, minutes: 5}

size:
  settings: [A, H, compositional]
  datasets:
    8K: {train: 1000}
    16K: &toy {train: 160, validation: 80}
    SUP1: *toy
    POS1: *toy
    POS: *toy
  test_sets:
    {seen: &few {items: 80}, unseen: *few, balanced: *few, hard: *few, matched: *few,
     SUP1: *few, POS1: *few, POS: *few, POS-hard: *few}
  features: {pixels: 32, grid: 2, views: 2}
  # Fixed, so that retuning `compact` leaves the golden tests' predictions as they are.
  network: {cell_share: 1, components: 48, memory_bias: 3, init_scale: 0.4}
  training:
    <<: &brief {epochs: 2, steps_per_epoch: 10, warmup_steps: 2}
    decay_share: 0.6
  system_items: 8
  export: {pixels: 64}
  models: [film, text-only, degree]
  model_definitions:
    film-augmented: {training: *brief}
    degree: {only: [A], training: *brief}
    degree-soft: {features: {pixels: 32, grid: 2, views: 2}, training: *brief}

most:
  training_sets: [Q-half]
  train_scenes: 256
  captions_per_scene: 8
  validation_scenes: 32
  ratios: ["1:2", "2:3", "7:8"]
  weber_ratios: ["10:11"]
  test_items: 16
  system_items: 1
  export: {pixels: 64, items: 2}
  training:
    {epochs: 2, steps_per_epoch: 5, warmup_steps: 2, batch_size: 32, max_rotated_dimension: 128}
  models: [film, film-max, counter]
  model_definitions:
    counter: {training: *brief}
    counter-soft: {training: *brief}

own:
  features: {pixels: 32, grid: 2}
  training: *brief
