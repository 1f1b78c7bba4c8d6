# A lab's hardware, with every default. Copy this file, edit it, and pass it as --rig (rig:=).
glasses:
  model: glasses3        # or glasses2
  address: ""            # the recording unit; 192.168.75.51 on its own Wi-Fi
  api_port: 80
  rtsp_port: 8554        # Glasses 3
  data_port: 49152       # Glasses 2
  fov_deg:               # the scene camera's width, for angles; the model's own if empty
  start_timeout_s: 5     # how long a start waits for them
  backup: true           # also record each block to the SD card
  audio: false           # let that backup hold sound
  jpeg_quality: 85

headset:
  address: ""            # the PC that runs `gaze-teach vive-bridge`
  port: 8570
  secret_file:           # a copy of the bridge's --secret-file; needed off loopback
  start_timeout_s: 5
  distance_m: 2.0        # how far ahead the picture floats
  stall_s: 0.5           # a picture this old gives way to a notice
  jpeg_quality: 85       # of the front camera's recording
  ego: {camera: front}   # the headset's own, or one of `cameras`; add fov_deg to set the width
  top_down: {camera: cam_high}

pedal:
  device: auto           # a known USB pedal; or a USB id (3553:b001), a path, or keyboard
  key_code: 0            # 0 accepts any key
  debounce_s: 0.05
  lockout_s: 0.3         # a second press this soon after the first is a slip

arms:
  sides: [left, right]   # the leader-follower pairs in use
  grippers: aloha2       # or aloha1, or {leader: {closed_rad, open_rad}, follower: {...}}
  left_base: {position_m: [-0.469, 0, 0], yaw_rad: 0}   # z is up from the table top
  right_base: {position_m: [0.469, 0, 0], yaw_rad: 3.141592653589793}
  safety:                # docs/aloha.md explains these; lower_rad and upper_rad narrow the joints
    max_speed_rad_s: 3.141592653589793
    policy_speed_rad_s: 1.5
    ramp_speed_rad_s: 0.8
    stale_s: 0.1
    stop_after_stale_s: 2
    max_tracking_error_rad: 0.35
    max_effort_ma: 2500
    strain_s: 0.5
    box_lower_m: [-0.68, -0.45, 0.002]
    box_upper_m: [0.68, 0.45, 0.8]
    wrist_height_m: 0.03
    clearance_m: 0.07

cameras:                 # each has a topic, or a source: /dev/video0, rtsp://... or a file
  cam_high: {topic: /cam_high/camera/color/image_rect_raw}
  cam_low: {topic: /cam_low/camera/color/image_rect_raw}

recorder:
  writer: mcap           # or rosbag2, for its storage plugins
  storage: mcap          # the rosbag2 writer's plugin
  lead_in_s: 1.0
  close_timeout_s: 3.0   # how long a bag waits for a late stream
  min_free_mb: 500       # no trial starts on less

discovery: localhost     # subnet lets other machines see, and command, the graph: docs/network.md
