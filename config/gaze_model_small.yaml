# The same network, narrow and shallow enough to train in minutes on a CPU, from random weights.
network:
  frames: 4
  size_px: 64
  width: 16
  depths: [1, 1, 1, 1]
  key_strides: [4, 2, 1, 1]
  drop_path: 0.0
  label_cells: 7
  whole_frame: true

# With no pretraining, only this prepares it for a robot's camera, which stands elsewhere.
jitter:
  zoom: [0.9, 2.0]
  stretch: 1.5
  shift: 0.15
  turn_deg: 20
  light: 0.25

sampling:
  ratio: 0.8

schedule:
  steps: 600
  batch: 8
  learning_rate: 3.0e-3
  warmup_share: 0.05
  weight_decay: 0.05
  decay_vectors: false
  clip_norm: 1.0
  validations: 5
  validation_samples: 32
