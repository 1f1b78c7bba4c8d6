# Where the gaze model expects a person to look. Positions are shares of the picture's sides.
std_msgs/Header header  # the frame's capture time, and its camera
string phase            # of the policy that it serves
float32 x
float32 y
float32[4] view         # the left, top, right and bottom of the heat map
uint8[] heat_map        # square, row by row, with 255 at the peak
