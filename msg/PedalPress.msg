std_msgs/Header header  # the kernel's time of the press
uint16 key_code         # as in linux/input-event-codes.h
