# Pixels of the scene image, origin top left; NaN when the point was not found.
float32 x
float32 y
