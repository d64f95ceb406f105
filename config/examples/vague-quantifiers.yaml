# "Most", "few", "many" and a quantifier of our own, in sentences about colours.
experiment: vague-quantifiers
studies: [most]
most:
  models: [film]
  quantifier_definitions:
    a minority: {words: a minority of the, comparison: less than, fraction: 1/2}
  training_sets: [Q-vague]
  training_set_definitions:
    Q-vague: [most, a minority, at least a fifth, six, few, many]
  tested_quantifiers: [most, a minority]
  caption_forms: [colour]
  training: {epochs: 3}
  layouts: [random]
  ratios: ["1:2", "3:4", "7:8"]
  weber_ratios: []
