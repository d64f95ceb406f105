# "Tall" and "short" in place of "big" and "small".
experiment: tall
studies: [size]
seeds: [0]
size:
  scale: height
  models: [film]
  settings: [A, H]
