# The data of both studies, as published, and the models that are the same everywhere.
# Every preset starts from this file.
studies: [size, most]
seeds: [0, 1, 2]
data_seed: 0
device: auto
precision: auto
backbone_weights: {}
sweep: {}
figures: {width: null, dpi: 200, footer: true}
slurm: {account: null, partition: null, gpu_partition: null}
resources:
  pretrained: {threads: 1, mem_mb: 6000, minutes: 240}

size:
  settings: [A, B, C, D, E, F, G, H, 16K, compositional]
  setting_definitions:
    A: {unexpected_percent: 0}
    B: {unexpected_percent: 0.8, released: B}
    C: {unexpected_percent: 1.6, released: C}
    D: {unexpected_percent: 3.2, released: D}
    E: {unexpected_percent: 6.4, released: E}
    F: {unexpected_percent: 12.8, released: F}
    G: {unexpected_percent: 25.6, released: G}
    H: {unexpected_percent: 50, released: H}
    16K: {dataset: 16K}
    compositional: {unexpected_percent: 50, shapes: [circle, triangle]}
    SUP1: {dataset: SUP1}
    POS1: {dataset: POS1}
    POS: {dataset: POS}
  datasets:
    8K:
      pairs: expected
      train: 8000
      validation: 1000
      tests: [seen, unseen, balanced, hard, matched]
      released: data-compositional/set-pos-compositional
    16K:
      train: 16000
      validation: 2000
      tests: [seen, unseen, balanced, hard, matched]
      released: data/set-pos
    SUP1: {task: SUP1, train: 16000, validation: 2000, tests: [SUP1], released: data/sup1}
    POS1: {task: POS1, train: 16000, validation: 2000, tests: [POS1], released: data/pos1}
    POS: {task: POS, train: 16000, validation: 2000, tests: [POS, POS-hard], released: data/pos}
  test_sets:
    seen:
      pairs: expected
      items: 1000
      released: data-compositional/set-pos-compositional/test_seen
    unseen:
      pairs: unexpected
      items: 1000
      released: data-compositional/set-pos-compositional/test_unseen
    balanced: {items: 2000, released: data/set-pos/test}
    hard: {items: 2000, hard: true, released: data-hard/set-pos-hard/test}
    matched: {items: 960, hard: true, matched: true}
    SUP1: {task: SUP1, items: 2000, released: data/sup1/test}
    POS1: {task: POS1, items: 2000, released: data/pos1/test}
    POS: {task: POS, items: 2000, released: data/pos/test}
    POS-hard: {task: POS, items: 2000, hard: true, released: data-hard/pos-hard/test}
  scale: area
  scenes:
    shapes: [circle, rectangle, square, triangle]
    colours: [red, blue, yellow, white, green]
    radii: [30, 40, 50, 60, 70, 80, 90, 100, 110, 120]
    objects: [5, 9]
    k_mean: 0.29
    k_sd: 0.066
    expected_pairs: [big circle, big rectangle, small square, small triangle]
  swap_seed: 0
  malevic: {path: null, splits: null}
  people: {path: null}
  systems: {}
  system_items: 80
  search:
    settings: []
    learning_rate: [5e-5, 3e-4, 5e-4, 5e-3]
    dropout: [0, 0.5]
    classifier_batch_norm: ["off", "on"]
    overfit_limit: 0.3
  export: {pixels: 512, items: 2000}
  model_definitions:
    film: {}
    image-only:
      only: [H]
      network: {architecture: image-only}
    film-told-opposites:
      network: {architecture: film-told-opposites}
    degree:
      only: [A, H, compositional]
      features: &objects {backbone: null, stage: null, grid: null, views: 1, objects: true}
      network: {architecture: degree, components: null, silhouette_stem: [], stem: [{channels: 32}]}
      training:
        optimiser: adamw
        learning_rate: 1e-2
        weight_decay: 0.01
        epochs: 4
        steps_per_epoch: 400
        batch_size: 64
        warmup_steps: 100
        decay_share: 0.5
    degree-no-uniqueness: {like: degree, network: {uniqueness: 0}}
    degree-unrouted: {like: degree, network: {routed: false}}
    degree-no-set: {like: degree, network: {comparison: scene}}
    degree-learned-measure: {like: degree, network: {measure: mask}}
    degree-soft:
      like: degree
      features: {pixels: 112, backbone: resnet18, stage: 2, grid: 7, views: 8, objects: false}
      network:
        measure: mask
        uniqueness: 0
        components: 64
        coordinates: true
        stem: [&cellwise {channels: 64, kernel: 1}, *cellwise]
      training: {optimiser: muon, learning_rate: 3e-3, epochs: 10, recompute_norm_statistics: true}

most:
  seeds: [0]
  training_sets: [Q-full, Q-half]
  training_set_definitions:
    Q-full:
      [zero, one, two, three, four, five,
       "no", a quarter, a third, half, two thirds, three quarters, all]
    Q-half: [more than half, less than half]
  quantifier_definitions:
    most: {comparison: more than, fraction: 1/2}
    at least a fifth: {words: at least a fifth of the, comparison: at least, fraction: 1/5}
    six: {comparison: exactly, count: 6}
    few: {comparison: less than, fraction: 0.3, sd: 0.066}
    many: {comparison: more than, fraction: 0.6, sd: 0.066}
  tested_quantifiers: [more than half, less than half]
  caption_forms: [colour, shape, colour-and-shape, shape-of-colour, colour-of-shape]
  train_scenes: 100000
  captions_per_scene: 5
  validation_scenes: 4000
  scenes:
    shapes: [square, rectangle, triangle, pentagon, cross, circle, semicircle, ellipse]
    colours: [red, green, blue, yellow, magenta, cyan, gray]
    objects: [5, 15]
    widths: [0.1, 0.25]
    shade: 0.4
    grouping: 3
  ratios: ["1:2", "2:3", "3:4", "4:5", "5:6", "6:7", "7:8"]
  weber_ratios: ["8:9", "9:10", "10:11", "4:8", "4:6", "6:8"]
  layouts: [random, paired, partitioned]
  controls: [size, area, mixed]
  test_items: 1024
  shapeworld: {training_sets: {}, test_sets: {}}
  systems: {}
  system_items: 8
  export: {pixels: 512, items: 32}
  model_definitions:
    film: {}
    film-coll: {overlap: 0.25}
    counter:
      only: [Q-half]
      features: *objects
      network:
        architecture: counter
        components: null
        silhouette_stem: []
        stem: [&wide {channels: 64}, *wide]
        hidden: 32
      training:
        optimiser: adamw
        learning_rate: 5e-3
        weight_decay: 0.01
        epochs: 5
        steps_per_epoch: 500
        batch_size: 32
        sentences_per_image: 8
        warmup_steps: 100
        decay_share: 0.5
        frozen_norm_share: 0
        flips: false
    counter-soft:
      like: counter
      features: {objects: false}
      network:
        silhouette_stem:
          - {channels: 8, kernel: 4, stride: 2}
          - {channels: 16, kernel: 4, stride: 2}
          - {channels: 24, kernel: 3}
        stem: [{channels: 64, kernel: 4, stride: 2}]
        coordinates: false
        relevance: 0
      training:
        optimiser: muon
        learning_rate: 2e-3
        weight_decay: 0.05
        epochs: 10
        steps_per_epoch: 1000
        recompute_norm_statistics: true
        flips: true

own:
  items: null
  models: [film, text-only]
  model_definitions:
    film: {}
    text-only:
      network: {architecture: text-only}
    image-only:
      network: {architecture: image-only}
