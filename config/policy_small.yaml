# A policy that trains in a minute or two on a CPU. policy_paper.yaml lists every setting.
model:
  image_px: [96, 72]
  crop_px: [96, 72]      # no random crop: the camera is fixed, and a pixel is 6 mm of table
  rate_hz: 2.5
  observations: 1
  horizon: 8
  actions: 4
  encoder: plain
  encoder_widths: [16, 32]
  encoder_blocks: 1
  keypoints: 6           # with more, it recognises each demonstration by its other objects
  unet_widths: [48]
  kernel: 3
  level_code: 32
  lowest_level: 50       # below this, noisy actions give the answer away, and the eyes learn little
  sampling_steps: 4
  predicts: action       # it learns far sooner than predicting the noise
  loss: absolute         # the squared loss neglects the last millimetres, which decide a grasp

augmentation:
  fovea: {sigma_px: 20}  # the paper's 100 leaves the neighbouring objects untouched
  pixmix:
    beta: 2              # mixes more strongly than 4
    warps: false         # they move what the actions refer to
  state_noise: 0.04      # or it follows its own joints and ignores the picture

data:
  starts_per_step: 10
  held_out_share: 0      # every layout counts, and only rollouts measure success

schedule:
  steps: 3000
  batch: 16
  learning_rate: 3.0e-3
  warmup_share: 0.03
  muon: true             # in so few steps, its loss ends a third below AdamW's
  betas: [0.9, 0.99]
  weight_decay: 1.0e-6

bfloat16: false          # too coarse for actions
