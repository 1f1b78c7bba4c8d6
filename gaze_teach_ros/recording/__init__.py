"""Writing, reading, recovering and importing rosbag2 bags."""
