# chaoslib sweep 04 --grid grids/lstm.yml
# Each run trains the three sets at one layer size. The notebook's `units` is a list, so its values are lists.
units: [[8], [16], [32]]
seed: [0, 1, 2]
epochs: 100
