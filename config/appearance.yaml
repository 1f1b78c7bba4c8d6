# How the live gaze distance finds each object; docs/gaze-distance.md explains the fields.
# Colours depend on the lab's light and camera: re-teach them with `gaze-teach teach`.
pink_fork:
  colour: {hue_deg: 328, hue_tolerance_deg: 20, saturation: [0.25, 1.0], value: [0.25, 1.0]}
  point: handle
blue_spoon:
  colour: {hue_deg: 212, hue_tolerance_deg: 20, saturation: [0.4, 1.0], value: [0.25, 1.0]}
  point: handle
green_cup:
  colour: {hue_deg: 125, hue_tolerance_deg: 30, saturation: [0.3, 1.0], value: [0.15, 1.0]}
  point: opening
left_rest:
  colour: {hue_deg: 52, hue_tolerance_deg: 12, saturation: [0.5, 1.0], value: [0.25, 1.0]}
  side: left
right_rest:
  colour: {hue_deg: 52, hue_tolerance_deg: 12, saturation: [0.5, 1.0], value: [0.25, 1.0]}
  side: right
hand:
  colour: {hue_deg: 18, hue_tolerance_deg: 16, saturation: [0.25, 0.75], value: [0.15, 1.0]}
gripper:  # violet tape round both fingertips
  colour: {hue_deg: 272, hue_tolerance_deg: 16, saturation: [0.4, 1.0], value: [0.2, 1.0]}
  point: fingertips
