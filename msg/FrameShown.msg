# A picture went on the headset's display. It carries the stamp of that scene image.
std_msgs/Header header  # when it was handed to SteamVR, on the host clock; frame_id is the camera
int64 capture_ns        # when the camera took it, on the host clock
float32 latency_ms      # from the one to the other
uint32 skipped          # frames since the last one shown that a newer frame overtook
float32 overlay_width_m
float32 overlay_distance_m
