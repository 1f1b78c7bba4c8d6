# What sensor_msgs/CompressedImage has no room for. It carries its image's stamp.
std_msgs/Header header
uint64 sequence       # counts the frames that the driver decoded
int64 device_time_ns  # capture time, on the camera's clock
uint32 width
uint32 height
