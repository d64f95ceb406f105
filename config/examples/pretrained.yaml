# A pretrained vision-language model beside FiLM, on 560 size items and 504 "most" stimuli.
experiment: pretrained
size:
  settings: [H]
  models: [film]
  systems: &systems
    smol:
      model: HuggingFaceTB/SmolVLM-256M-Instruct
      revision: d039ab0d4b9311b617e8ffec1d06c8464364aeb3
      # By default it cuts an image into 17 tiles, which takes 20 times as long.
      processor: {do_image_splitting: false}
most:
  training_sets: [Q-half]
  models: [film]
  systems: *systems
  system_items: 4
