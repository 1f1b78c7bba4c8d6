# The same network, narrow and shallow enough to train in minutes on a CPU, from random weights.
network:
  frames: 2
  size_px: 64
  width: 8
  depths: [1, 1, 1, 1]
  key_strides: [4, 2, 1, 1]
  drop_path: 0.0
  label_cells: 3
  whole_frame: true

# With no pretraining, only this prepares it for a robot's camera, which stands elsewhere and
# sees colours that the demonstrator never did.
jitter:
  zoom: [0.9, 2.0]
  stretch: 1.5
  shift: 0.15
  turn_deg: 20
  light: 0.25
  erasures: 6

# Frames are encoded in pairs, and a network this small blurs two that lie far apart.
sampling:
  ratio: 0.2

reverse_kl: false

schedule:
  steps: 550
  batch: 16
  learning_rate: 5.0e-3
  warmup_share: 0.05
  weight_decay: 0.05
  decay_vectors: false
  clip_norm: 1.0
  validations: 5
  validation_samples: 64
