# GLC as published (70.18 M parameters), with the paper's Table 9. It wants a GPU.
# `network` and `jitter` keep their defaults, which are the published ones.
network: {}
jitter: {}
needs_pretraining: true

sampling:
  ratio: 0.8
  frame_rate_hz: 24
  rates:
    pick: {wearable: 2, umi: 4, leader: 9, leader_follower: 12}
    place: {wearable: 3, umi: 5, leader: 6, leader_follower: 15}

schedule:
  epochs: 25
  batch: 12
  learning_rate: 1.0e-4
  floor_rate: 1.0e-6
  warmup_share: 0.2
  weight_decay: 0.05
  decay_vectors: false
  clip_norm: 1.0
  validation_samples: 48
