# One eye-tracker sample. Every sample is published, lost ones too.
std_msgs/Header header  # capture time, on the host clock
float32 x               # pixels of /scene/image/compressed, origin top left, not clamped
float32 y               # x and y are NaN when valid is false
bool valid              # false in a blink, or when tracking is lost
bool in_image           # valid, and inside the scene image
uint64 sequence         # counts the samples that the driver received
int64 device_time_ns    # capture time, on the tracker's clock
float32 pupil_left_mm   # diameter; NaN when that eye is lost
float32 pupil_right_mm
