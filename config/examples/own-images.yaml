# Your own images, with a CSV of sentences and answers. Point `items` at yours.
experiment: own-images
studies: [own]
seeds: [0]
own:
  items: config/examples/own-images/items.csv
  training: {epochs: 5, steps_per_epoch: 60}
