# A policy that trains in minutes on a CPU. policy_paper.yaml lists every setting.
model:
  image_px: [96, 72]
  crop_px: [92, 68]
  rate_hz: 5
  encoder_widths: [16, 32]
  encoder_blocks: 1
  keypoints: 16
  unet_widths: [32, 64]
  level_code: 32
  predicts: action       # it learns far sooner than predicting the noise

augmentation:
  state_noise: 0.1       # or it follows its own joints and ignores the picture

data:
  starts_per_step: 5

schedule:
  steps: 4000
  batch: 32
  learning_rate: 2.0e-3
  warmup_share: 0.03
  betas: [0.95, 0.999]
  weight_decay: 1.0e-6
