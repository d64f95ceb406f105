# The size models of docs/beyond.md in every setting from A to H.
experiment: all-models
studies: [size]
seeds: [0]
size:
  settings: [A, B, C, D, E, F, G, H]
  models:
    [film, film-told-opposites, degree, degree-soft,
     degree-no-uniqueness, degree-unrouted, degree-no-set, degree-learned-measure]
  model_definitions:
    degree: {only: null}
