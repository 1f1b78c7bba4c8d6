# A lab's hardware, with every default. Copy this file, edit it, and pass it as --rig (rig:=).
glasses:
  address: ""            # the recording unit; 192.168.75.51 on its own Wi-Fi
  api_port: 80
  rtsp_port: 8554
  start_timeout_s: 5     # how long a start waits for them
  backup: true           # also record each block to the SD card
  audio: false           # let that backup hold sound
  jpeg_quality: 85

pedal:
  device: auto           # a known USB pedal; or a USB id (3553:b001), a path, or keyboard
  key_code: 0            # 0 accepts any key
  debounce_s: 0.05
  lockout_s: 0.3         # a second press this soon after the first is a slip

recorder:
  writer: mcap           # or rosbag2, for its storage plugins
  storage: mcap          # the rosbag2 writer's plugin
  lead_in_s: 1.0
  close_timeout_s: 3.0   # how long a bag waits for a late stream
  min_free_mb: 500       # no trial starts on less

discovery: localhost     # subnet lets other machines see, and command, the graph
