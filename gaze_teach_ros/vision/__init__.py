"""Finding and tracking the target, the destination and the end effector in scene images."""
