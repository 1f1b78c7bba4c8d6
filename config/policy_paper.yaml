# The paper's policy: Table 8, completed from Diffusion Policy's own settings. It wants a GPU.
# For a variant, write a file with `extends: paper` or `extends: small` and only what differs.
model:
  image_px: [320, 240]
  crop_px: [288, 216]    # Table 8 prints 228x216, almost surely for this
  rate_hz: 10
  observations: 2
  horizon: 16
  actions: 8
  encoder: resnet        # or plain: a convolution for each width, then one for each block
  encoder_widths: [64, 128, 256, 512]   # ResNet-18
  encoder_blocks: 2
  keypoints: 32
  unet_widths: [256, 512, 1024]
  kernel: 5
  level_code: 128
  noise_levels: 100
  lowest_level: 0        # of those that are learnt and sampled
  sampling_steps: 8
  predicts: noise        # or action
  loss: squared          # or absolute

augmentation:            # lengths are for an image 320 pixels wide
  fovea: {radius_px: 30, sigma_px: 100, normalise: max}   # Eq. 1-2; or normalise: min_max
  pixmix: {rounds: 4, beta: 4, severity: 1, warps: true}
  pictures: 500          # fractals to generate, or files of --pictures to keep in memory
  focus: {radius_px: 30, sigma_px: 30}   # beyond this, the focus recipe fades to grey
  focus_jitter_px: 4
  state_noise: 0         # added to the normalised joints

data:
  run_on_s: 2            # past the grasp in a pick, and past the release in a place
  starts_per_step: 1     # more also starts windows between the policy's steps
  min_range: 0.2         # normalisation stretches no range more than one of this size
  held_out_share: 0.1

schedule:
  epochs: 600
  batch: 64
  learning_rate: 1.0e-4
  warmup_steps: 500
  betas: [0.95, 0.999]
  weight_decay: 1.0e-6
  ema_power: 0.75

bfloat16: true           # in training, on a CPU that has it
