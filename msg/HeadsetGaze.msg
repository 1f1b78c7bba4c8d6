# What a /gaze sample was computed from. It carries that sample's stamp.
std_msgs/Header header
int32 frame_sequence     # SRanipal's count; a gap is a lost sample
EyeRay left
EyeRay right
EyeRay combined
int64 shown_ns           # the stamp of the scene image on display; 0 while a notice was
float32 overlay_width_m  # that image's size and distance, centred ahead of the head
float32 overlay_distance_m
