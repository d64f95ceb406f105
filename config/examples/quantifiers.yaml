# Other quantifiers in training, and other ratios in the tests.
experiment: quantifiers
studies: [most]
most:
  models: [film]
  training_sets: [Q-thirds]
  training_set_definitions:
    Q-thirds: [half, a third, two thirds]
  ratios: ["1:2", "3:5", "5:7"]
  weber_ratios: []
