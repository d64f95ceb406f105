# Two shapes, other colours, and a "big" that covers the top half of the range.
experiment: other-world
studies: [size]
seeds: [0]
size:
  models: [film]
  settings: [H]
  scenes:
    shapes: [circle, triangle]
    colours: [red, green, blue, magenta, cyan]
    k_mean: 0.5
